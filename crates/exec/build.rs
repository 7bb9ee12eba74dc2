//! Compiles the bridge to the host's C library, and lists the files of the library model.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/library/host.c");
    println!("cargo::rerun-if-changed=models");
    cc::Build::new().file("src/library/host.c").opt_level(1).try_compile("chaski_host")?;

    let mut paths = Vec::new();
    for entry in fs::read_dir(env::current_dir()?.join("models"))? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|suffix| suffix == "c" || suffix == "h"));
    paths.sort();

    let mut list = String::from("&[\n");
    for path in &paths {
        let name = path.file_name().unwrap_or_default();
        writeln!(list, "    ({name:?}, include_str!({path:?})),")?;
    }
    list.push(']');
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("models.rs"), list)?;
    Ok(())
}
