//! Runs patched code under QEMU.
