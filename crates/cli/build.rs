//! Has the linker pack the binary's relocations, where the C library can read them.
//!
//! Every start of `gate`, and so every call of a hook, applies over 100,000 of them. Listed one by
//! one they take 3 MB, and packed about 40 KB. The binary stays position-independent, with RELRO.

use std::{env, process::Command};

/// The first glibc that reads packed relocations.
const FIRST_GLIBC: (u32, u32) = (2, 36);

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if links_natively() && glibc_version().is_some_and(|version| version >= FIRST_GLIBC) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

/// Whether the binary is for this machine's glibc, and is linked by the default linker. Another
/// linker may refuse the option, or link against another C library.
fn links_natively() -> bool {
    let variable = |name| env::var(name).unwrap_or_default();
    variable("TARGET").ends_with("-linux-gnu")
        && variable("TARGET") == variable("HOST")
        && variable("RUSTC_LINKER").is_empty()
        && !variable("CARGO_ENCODED_RUSTFLAGS").contains("link")
}

/// `getconf` prints `glibc 2.36`, which gives `(2, 36)`.
fn glibc_version() -> Option<(u32, u32)> {
    let output = Command::new("getconf")
        .arg("GNU_LIBC_VERSION")
        .output()
        .ok()?;
    let printed = String::from_utf8(output.stdout).ok()?;
    let mut numbers = printed.trim().strip_prefix("glibc ")?.split('.');
    let major = numbers.next()?.parse().ok()?;
    let minor = numbers.next()?.parse().ok()?;
    Some((major, minor))
}
