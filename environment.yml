# The pinned toolchain, driver and validation layer that scripts/run and scripts/test install into .deps/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=15.3.0
  - cmake=4.4.4
  - ninja=1.13.2
  - python=3.11
  - glslang=16.6.0
  - libvulkan-headers=1.4.341.0
  - libvulkan-loader=1.4.341.0
  - vulkan-validation-layers=1.4.341.0
  - mesa-lavapipe=26.2.3
  - spirv-headers=1.4.350.0
  - vulkan-memory-allocator=3.3.0
  - gtest=1.18.0
  - cli11=2.7.2
  - nlohmann_json=3.12.0
  - reproc=14.2.8.post0
  - fmt=12.2.0
  - pugixml=1.15
  - re2=2025.11.05
  - clang-tools=22.1.0
  - clang-22=22.1.*
  - shellcheck=0.11.0
  - ruff=0.16.9
  - mypy=2.3.0
