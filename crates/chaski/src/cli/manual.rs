//! Manual pages and shell completions, both made from the grammar of the command line.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;

use super::arguments::Command;
use crate::Error;

pub(super) fn completions(shell: Shell) -> String {
    let mut text = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "chaski", &mut text);
    String::from_utf8_lossy(&text).into_owned()
}

pub(super) fn write_pages(folder: &Path) -> Result<(), Error> {
    std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Command::command(), folder))
        .map_err(|error| {
            Error::input(format_args!("cannot write into {}: {error}", folder.display()))
        })
}
