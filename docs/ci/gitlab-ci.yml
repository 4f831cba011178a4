# Five parallel jobs and one merged report. Set VK_DRIVER_FILES in the test job to test your own driver.
stages: [build, test, report]

default:
  image: debian:13

build:
  stage: build
  script:
    - apt-get update
    - >
      apt-get install -y --no-install-recommends g++ cmake ninja-build python3 glslang-tools spirv-headers
      libvulkan-dev libvulkan-volk-dev libvulkan-memory-allocator-dev libgtest-dev libcli11-dev nlohmann-json3-dev
      libfmt-dev libreproc-dev libpugixml-dev libre2-dev
    - cmake --preset default -DBUILD_TESTING=OFF
    - cmake --build build
    - cmake --install build --prefix install
  artifacts:
    paths: [install]

test:
  stage: test
  parallel: 5
  script:
    - apt-get update
    - apt-get install -y --no-install-recommends libvulkan1 mesa-vulkan-drivers vulkan-validationlayers
    - install/bin/vksubpass --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --output "shards/$CI_NODE_INDEX"
  artifacts:
    when: always
    paths: [shards]

report:
  stage: report
  when: always
  script:
    - install/bin/vksubpass merge shards/* --output results
  artifacts:
    when: always
    paths: [results]
    reports:
      junit: results/junit.xml
