//! A package takes only files from its own folder, and a link is a stub in a Windows checkout. So
//! each crate has copies.
#![cfg(test)]

use std::{fs, path::Path};

#[test]
fn every_published_crate_carries_both_licences() {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    let crates = own.parent().unwrap();
    let folders = fs::read_dir(crates)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for folder in folders.filter(|folder| folder != own && folder.join("Cargo.toml").exists()) {
        for name in ["LICENSE-APACHE", "LICENSE-MIT"] {
            let original = fs::read(crates.with_file_name(name)).unwrap();
            assert!(
                fs::read(folder.join(name)).is_ok_and(|copy| copy == original),
                "copy {name} to {folder:?}"
            );
        }
    }
}
