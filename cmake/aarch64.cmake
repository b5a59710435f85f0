# A toolchain file for 64-bit Arm: Debian's cross compiler, the libraries in the folder that
# -DARM_SYSROOT names, and qemu-user. scripts/arm-sysroot fills that folder.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(ARM_SYSROOT "" CACHE PATH "The folder of Debian's unpacked arm64 packages")
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ARM_SYSROOT)
set(CMAKE_SYSROOT ${ARM_SYSROOT})
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${ARM_SYSROOT})

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${ARM_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR}
  ${ARM_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig:${ARM_SYSROOT}/usr/share/pkgconfig)
