# Five parallel jobs and one merged report. Set VK_DRIVER_FILES in the test job to test your own driver.
name: vksubpass
on: [push, pull_request]

jobs:
  build:
    runs-on: ubuntu-latest
    container: debian:13
    steps:
      - uses: actions/checkout@v4
      - run: |
          apt-get update
          apt-get install -y --no-install-recommends g++ cmake ninja-build python3 glslang-tools spirv-headers \
            libvulkan-dev libvulkan-volk-dev libvulkan-memory-allocator-dev libgtest-dev libcli11-dev \
            nlohmann-json3-dev libfmt-dev libreproc-dev libpugixml-dev libre2-dev
          cmake --preset default -DBUILD_TESTING=OFF
          cmake --build build
          cpack --preset default
      - uses: actions/upload-artifact@v4
        with: {name: archive, path: build/vksubpass-*.tar.gz}

  test:
    needs: build
    runs-on: ubuntu-latest
    container: debian:13
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4, 5]
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/download-artifact@v4
        with: {name: archive}
      - run: |
          apt-get update
          apt-get install -y --no-install-recommends libvulkan1 mesa-vulkan-drivers vulkan-validationlayers
          tar -xf vksubpass-*.tar.gz --strip-components 1
          bin/vksubpass --shard "$SHARD/5" --output results
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: "shard-${{ matrix.shard }}", path: results}

  report:
    needs: test
    if: always()
    runs-on: ubuntu-latest
    container: debian:13
    steps:
      - uses: actions/download-artifact@v4
      - run: |
          tar -xf archive/vksubpass-*.tar.gz --strip-components 1
          bin/vksubpass merge shard-* --output results
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: report, path: results}
