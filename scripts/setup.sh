# shellcheck shell=bash
# Sourced by the other scripts. It keeps the caller's working folder, and prints only on standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
debian_packages="g++ cmake ninja-build python3 glslang-tools spirv-headers libvulkan-dev libvulkan-volk-dev \
libvulkan-memory-allocator-dev libgtest-dev libcli11-dev nlohmann-json3-dev libfmt-dev libreproc-dev libpugixml-dev libre2-dev \
mesa-vulkan-drivers vulkan-validationlayers"
# The prefix of the pinned packages; empty where the distribution's are used.
pinned=
# The options that excuse the known defects of the pinned driver and layer, if those are what loads.
known_defects=()
# More of them, for a run without the adversary.
bare_defects=()

fail() {
    echo "$(basename "$0"): $*" >&2
    exit 2
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { echo "$output" >&2 && return 1; }
}

pinned_version() {
    sed -n "s/^  - $1=\([0-9]*\.[0-9]*\.[0-9]*\).*/\1/p" "$root/environment.yml"
}

# Installs environment.yml into a prefix, unless that is done. Returns 1 where there is nothing to install it with.
install_pinned() {
    local prefix=$1 stamp=$1/installed.txt wanted manager
    wanted=$(echo "$prefix" && cat "$root/environment.yml")
    [[ -f $stamp && $(<"$stamp") == "$wanted" ]] && return
    manager=$(type -P "${MAMBA_EXE:-}" micromamba mamba "${CONDA_EXE:-}" conda | head -n 1)
    [[ $manager && $(uname -sm) == "Linux x86_64" ]] || return 1
    # Packages hold their own path, so they do not survive a move of the checkout.
    if [[ ! -f $prefix/conda-meta/history || (-f $stamp && $(head -n 1 "$stamp") != "$prefix") ]]; then
        rm -rf "$prefix"
    fi
    local action=create packages
    [[ -d $prefix ]] && action=install
    mapfile -t packages < <(sed -n 's/^  - \(.*=.*\)/\1/p' "$root/environment.yml")
    echo "Installing the pinned toolchain, lavapipe and validation layer into $prefix" >&2
    quietly "$manager" "$action" --yes --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}" ||
        fail "$manager could not install the packages of environment.yml"
    echo "$wanted" >"$stamp"
}

# conda-forge's "volk" is another library. Where neither the system nor Debian has it, CMake fetches it.
unpack_debian_volk() (
    [[ -f $root/.deps/volk/volk.c || -f /usr/include/volk.c ]] && return
    folder=$(mktemp -d)
    trap 'rm -rf "$folder"' EXIT
    cd "$folder" && mkdir -p lists/partial || return
    # Package lists of its own need no root, and a new container has none.
    apt=(apt-get -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder")
    apt-get download libvulkan-volk-dev || { "${apt[@]}" update; "${apt[@]}" download libvulkan-volk-dev; } || return
    dpkg-deb --extract ./*.deb . && mkdir -p "$root/.deps/volk" && cp usr/include/volk.[hc] "$root/.deps/volk"
) >/dev/null 2>&1

# Puts the toolchain on the path.
set_up() {
    mkdir -p "$root/.deps"
    local prefix
    prefix=$(cd "$root/.deps" && pwd -P)/env
    # conda's compiler cannot live under a path with spaces or the like.
    if [[ $prefix == *[^[:alnum:]/._+@-]* ]]; then
        prefix=${XDG_CACHE_HOME:-$HOME/.cache}/vksubpass/env-$(cksum <<<"$root" | cut -d ' ' -f 1)
    fi
    if { flock 9 && install_pinned "$prefix"; } 9>"$root/.deps/lock"; then
        pinned=$prefix
        export PATH=$pinned/bin:$PATH CMAKE_PREFIX_PATH=$pinned CC=$pinned/bin/gcc CXX=$pinned/bin/g++
        unpack_debian_volk || true
    fi
}

# build PRESET FOLDER [TARGET...]. With the pinned compiler, or with `strict` set, warnings are errors.
build() {
    local preset=$1 folder=$root/$2 quiet=--quiet errors=OFF
    shift 2
    [[ $pinned || ${strict:-} ]] && errors=ON
    mkdir -p "$folder"
    {
        flock 9
        local stamp=$folder/configured.txt wanted="$folder $pinned $errors"
        if [[ ! -f $stamp || ! -f $folder/build.ninja || $(<"$stamp") != "$wanted" ]]; then
            if ! cmake --fresh -S "$root" --preset "$preset" "-DCMAKE_COMPILE_WARNING_AS_ERROR=$errors" \
                >"$folder/configure.log" 2>&1; then
                [[ $pinned ]] && cat "$folder/configure.log" >&2 && fail "CMake failed"
                fail "install micromamba, mamba or conda, or on Debian 13: apt install $debian_packages"
            fi
            echo "$wanted" >"$stamp"
        fi
        # A first build takes minutes, so it shows its progress.
        [[ -x $folder/bin/vksubpass ]] || quiet=
        { ninja -C "$folder" ${quiet:+"$quiet"} -j "$(nproc)" "$@" || fail "the build failed"; } >&2
    } 9>"$folder/lock"
}

# Each of the next two gives way to a driver or layer that the loader's variables already point to.
pin_driver() {
    [[ ${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-}${VK_ADD_DRIVER_FILES:-} ]] && return
    local manifest=${pinned:-/usr}/share/vulkan/icd.d/lvp_icd.json
    [[ -f $manifest ]] || manifest=${manifest%json}$(uname -m).json
    [[ -f $manifest ]] || fail "lavapipe is not installed (Debian: mesa-vulkan-drivers); --system uses other drivers"
    # The pinned loader goes with it. Any other driver gets the machine's loader, as it does under other programs.
    [[ ! $pinned ]] || export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$root/build/lib/loader
    local release file
    release=$(pinned_version mesa-lavapipe)
    file=$root/suites/expectations/lavapipe-$release
    if [[ -f $file.txt ]]; then
        known_defects+=(--driver-defects "llvmpipe Mesa $release " "${file#"$PWD/"}.txt")
        bare_defects+=(--driver-defects "llvmpipe Mesa $release " "${file#"$PWD/"}-bare.txt")
    fi
    export VK_DRIVER_FILES=$manifest VK_LOADER_LAYERS_DISABLE=${VK_LOADER_LAYERS_DISABLE:-"~implicit~"}
}

pin_layer() {
    [[ $pinned ]] || return 0
    [[ ${VK_LAYER_PATH:-}${VK_ADD_LAYER_PATH:-} ]] || export VK_LAYER_PATH=$pinned/share/vulkan/explicit_layer.d
    local file
    file=$root/suites/expectations/validation-layer-$(pinned_version vulkan-validation-layers).txt
    [[ ! -f $file ]] || known_defects+=(--layer-defects "$pinned/lib/libVkLayer_khronos_validation.so" "${file#"$PWD/"}")
}
