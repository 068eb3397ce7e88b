//! Why a program could not be started.
#![cfg(all(test, unix))]

use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Command};

#[tokio::test]
async fn a_program_that_cannot_start_is_told_apart_from_its_folder_and_its_interpreter() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("process-start");
    fs::create_dir_all(&folder).unwrap();
    for (name, mode) in [("windows.sh", 0o755), ("plain.sh", 0o644)] {
        fs::write(folder.join(name), "#!/bin/sh\r\n").unwrap();
        fs::set_permissions(folder.join(name), fs::Permissions::from_mode(mode)).unwrap();
    }
    for (program, within, ending) in [
        ("no-such-program", "", "is it on the PATH?"),
        ("./windows.sh", "", "must not end in CR LF"),
        ("./plain.sh", "", "name its interpreter before it"),
        ("./absent.sh", "", "(os error 2)"),
        ("sh", "gone", "gone, which is not a folder"),
    ] {
        let mut command = Command::new(program);
        command.current_dir(folder.join(within));
        let error = gate_process::run(command, &[])
            .await
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(&format!("cannot run `{program}`")) && error.ends_with(ending),
            "{error}"
        );
    }
}
