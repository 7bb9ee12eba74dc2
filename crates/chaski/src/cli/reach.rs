//! `chaski reach`: its arguments, and what it prints.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use chaski_front::{Definition, Target};
use clap::Args;

use super::arguments::{Build, Effort, Format, Search, or};
use super::{DONE, GATE_FAILED, print, stop_on_interrupt, tell_if_interrupted, tell_notes};
use crate::reach::Outcome;
use crate::{Error, Options};

#[derive(Args)]
#[command(mut_arg("criteria", |it| it.hide(true)))]
pub(super) struct Reach {
    /// The goal: the first statement that starts on this line
    #[arg(value_name = "FILE:LINE")]
    place: OsString,
    /// A condition, in C, that holds just before that statement
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    when: Option<String>,
    /// Lines that one call of an entry point passes first, in this order
    #[arg(long, value_name = "LINE,…", value_delimiter = ',', value_parser = line)]
    via: Vec<u32>,
    /// The goal is that VAR, as set on line DEF, is read on line USE; :LINE may then be left out
    #[arg(long, value_name = "VAR:DEF:USE", value_parser = def_use)]
    def_use: Option<(Definition, u32)>,
    /// Entry points, static ones too; repeatable [default: all with external linkage; in a header, all]
    #[arg(short, long = "function", value_name = "GLOB")]
    functions: Vec<String>,
    #[command(flatten)]
    build: Build,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    search: Search,
}

pub(super) fn reach(arguments: Reach) -> Result<u8, Error> {
    let Reach { place, when, via, def_use, functions, build, effort, search } = arguments;
    if !build.criteria.is_empty() {
        return Err(Error::input("`reach` has one goal, and takes no criteria"));
    }
    let (definition, use_line) = def_use.unzip();
    let (file, line) = file_and_line(&place, use_line)?;
    let format = effort.format;
    let options = search.over(effort.into_options(|base| {
        build.over(Options {
            sources: vec![file],
            functions: or(functions, base.functions),
            ..base
        })
    })?);
    stop_on_interrupt(&options)?;
    let target = Target { line, when, via, definition, outermost: Vec::new() };
    let Outcome { reach, notes, defect } = crate::reach::reach(&options, &target)?;
    tell_notes(&notes);
    tell_if_interrupted(&options);
    print(match format {
        Format::Text => reach.to_text(),
        Format::Json => reach.to_json(),
    })?;
    defect.map_or(Ok(if reach.is_reached() { DONE } else { GATE_FAILED }), Err)
}

/// The name of a source ends in an extension, so a number after the last colon is no part of it.
fn file_and_line(place: &OsStr, use_line: Option<u32>) -> Result<(PathBuf, u32), Error> {
    let bytes = place.as_bytes();
    let split = bytes.iter().rposition(|byte| *byte == b':').and_then(|colon| {
        let line = line(str::from_utf8(&bytes[colon + 1..]).ok()?).ok()?;
        Some((OsStr::from_bytes(&bytes[..colon]), line))
    });
    match (split, use_line) {
        (Some((_, line)), Some(used)) if line != used => Err(Error::input(format_args!(
            "the goal is on line {line}, but --def-use has its use on line {used}"
        ))),
        (Some((file, line)), _) => Ok((file.into(), line)),
        (None, Some(used)) => Ok((place.into(), used)),
        (None, None) => Err(Error::input(format_args!(
            "`{}` is not FILE:LINE, as in parser.c:120; lines count from 1",
            place.display()
        ))),
    }
}

fn line(text: &str) -> Result<u32, &'static str> {
    text.trim().parse().ok().filter(|line| *line > 0).ok_or("a line is a number from 1 on")
}

fn def_use(text: &str) -> Result<(Definition, u32), &'static str> {
    match Vec::from_iter(text.split(':').map(str::trim))[..] {
        [variable, defined, used] if !variable.is_empty() => {
            Ok((Definition { variable: variable.into(), line: line(defined)? }, line(used)?))
        }
        _ => Err("give a variable and two lines, as in total:4:9"),
    }
}
