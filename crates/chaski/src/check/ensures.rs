//! Turns postconditions into assertions, in a file of the output folder that extends the unit.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chaski_front::{Direction, Owner, Source};
use chaski_model::cxx::identifier;
use chaski_model::objective::Location;
use chaski_model::unit::Function;

use super::wrapper;
use crate::compiler::Compiler;
use crate::layout::{self, real_path};
use crate::search::Job;
use crate::{Error, Options, without_mark};

/// Comes between the unit and the wrappers. A misspelt function must not pass.
const PRELUDE: &str = "#undef NDEBUG
#undef assert
#include <assert.h>
#ifdef __clang__
#pragma clang diagnostic error \"-Wimplicit-function-declaration\"
#endif
";

/// The line of the first wrapper: after a comment, the unit, the prelude and a `#line`.
const FIRST_LINE: u32 = 10;

/// A unit with a wrapper for each postcondition, each on a line of its own.
///
/// While it lives, its file holds a copy of the unit's text, since what an included file defines
/// counts as public. Then the file includes the unit, so that reproducers follow later edits.
pub(super) struct Wrapped {
    pub source: Source,
    pub postconditions: Vec<Postcondition>,
    original: PathBuf,
}

pub(super) struct Postcondition {
    pub function: Function,
    pub condition: String,
    /// The name of the wrapper.
    pub name: String,
    code: String,
}

/// A condition, a function that it does not fit, and why.
type Misfit = (String, String, String);

/// Checks that `condition` cannot end the parentheses that it is put in.
pub(super) fn one_line(condition: &str) -> Result<String, Error> {
    let text = condition.trim().replace(['\n', '\r'], " ");
    let refuse = |problem| Err(Error::input(format_args!("--ensures `{text}`: {problem}")));
    let (mut awaited, mut characters) = (Vec::new(), text.chars().peekable());
    while let Some(character) = characters.next() {
        match (character, awaited.last()) {
            (_, Some(closer)) if character == *closer => drop(awaited.pop()),
            ('\\', Some('"' | '\'')) => drop(characters.next()),
            (_, Some('"' | '\'')) => {}
            ('"' | '\'', _) => awaited.push(character),
            ('(', _) => awaited.push(')'),
            ('[', _) => awaited.push(']'),
            ('{', _) => awaited.push('}'),
            (')' | ']' | '}', _) => return refuse("its brackets or quotes are not balanced"),
            ('/', _) if matches!(characters.peek(), Some('/' | '*')) => {
                return refuse("it must have no comment");
            }
            _ => {}
        }
    }
    match () {
        () if text.is_empty() => refuse("it is empty"),
        () if !awaited.is_empty() => refuse("its brackets or quotes are not balanced"),
        () => Ok(text),
    }
}

/// Adds the wrappers to the unit and the entry points of each job that any of `conditions` fits.
pub(super) fn wrap(
    compiler: &Compiler,
    options: &Options,
    jobs: &mut [Job],
    conditions: &[String],
) -> Result<Vec<Option<Wrapped>>, Error> {
    let disarms = |it: &Direction| matches!(it, Direction::Assertion(it) if it.name == "assert" && !it.is_fault);
    if !conditions.is_empty() && compiler.directions.list.iter().any(disarms) {
        return Err(Error::input(
            "--ensures needs `assert`, whose failure the settings say is no fault",
        ));
    }
    let (mut all, mut misfits) = (Vec::new(), Vec::new());
    for job in jobs.iter() {
        let is_idle = conditions.is_empty() || job.entries.is_empty();
        let wrapped =
            (!is_idle).then(|| Wrapped::new(compiler, options, job, conditions, &mut misfits));
        all.push(wrapped.transpose()?.filter(|it| !it.postconditions.is_empty()));
    }
    for condition in conditions {
        let mut fitted = all.iter().flatten().flat_map(|it| &it.postconditions);
        let is_used = fitted.any(|it| it.condition == *condition);
        let problem = match misfits.iter().find(|misfit| misfit.0 == *condition) {
            Some((_, function, problem)) if !options.functions.is_empty() => {
                format!("it does not fit `{function}`: {problem}")
            }
            _ if is_used => continue,
            Some((_, function, problem)) => {
                format!("it fits no entry point; for `{function}`: {problem}")
            }
            None => "there is no entry point".to_owned(),
        };
        return Err(Error::input(format_args!("--ensures `{condition}`: {problem}")));
    }
    for (job, wrapped) in jobs.iter_mut().zip(&all) {
        wrapped.as_ref().map_or(Ok(()), |wrapped| wrapped.extend(compiler, job))?;
    }
    Ok(all)
}

impl Wrapped {
    /// With those wrappers that compile.
    fn new(
        compiler: &Compiler,
        options: &Options,
        job: &Job,
        conditions: &[String],
        misfits: &mut Vec<Misfit>,
    ) -> Result<Self, Error> {
        let (unit, original) = (&job.analysed.unit, job.path().to_owned());
        let mut source = compiler.project.source(&original)?;
        let mut file_name = std::ffi::OsString::from("ensures_");
        file_name.push(original.file_name().unwrap_or_default());
        source.path = options.out.join(&job.subfolder).join(file_name);
        let home = original.parent().filter(|it| !it.as_os_str().is_empty());
        source.flags.splice(0..0, ["-iquote".into(), home.unwrap_or(".".as_ref()).into()]);

        let mut this = Self { source, postconditions: Vec::new(), original };
        for (id, function) in job.entries.iter().map(|entry| (*entry, &unit.functions[*entry])) {
            for (condition, number) in conditions.iter().cloned().zip(1..) {
                let stem = if unit.cxx.is_some() {
                    identifier(&function.name)
                } else {
                    function.name.clone()
                };
                let mut name = format!("{stem}_ensures_{number}");
                while unit.names.contains(&name)
                    || this.postconditions.iter().any(|it| it.name == name)
                {
                    name.push('_');
                }
                let definition = match unit.cxx {
                    Some(_) => wrapper::definition_in_cxx(unit, id, &name, &condition),
                    None => wrapper::definition(&unit.types, function, &name, &condition),
                };
                match definition {
                    Ok(code) => this.postconditions.push(Postcondition {
                        function: function.clone(),
                        condition,
                        name,
                        code,
                    }),
                    Err(problem) => {
                        misfits.push((condition, function.name.clone(), problem.into()))
                    }
                }
            }
        }
        let text = fs::read(&this.original).map_err(|error| {
            Error::input(format_args!("cannot read {}: {error}", this.original.display()))
        })?;
        let copy =
            [line_directive(1, &this.original).as_bytes(), without_mark(&text), b"\n\n"].concat();
        loop {
            this.write(&copy)?;
            let compiled = chaski_front::compile_linked_with_seams(
                &compiler.toolchain,
                &this.source,
                &[],
                None,
            );
            let Err(error) = compiled else { return Ok(this) };
            if !this.drop_rejected(&error.to_string(), misfits) {
                return Err(Error::front(error));
            }
        }
    }

    /// Leaves out the wrappers that clang's `message` finds errors in, and tells if there were any.
    fn drop_rejected(&mut self, message: &str, misfits: &mut Vec<Misfit>) -> bool {
        let file = format!("{}:", self.source.path.display());
        let errors = BTreeMap::from_iter(message.lines().rev().filter_map(|line| {
            let (place, problem) = line.strip_prefix(&file)?.split_once(" error: ")?;
            Some((place.split(':').next()?.parse::<u32>().ok()?, problem))
        }));
        let (mut lines, before) = (FIRST_LINE.., misfits.len());
        self.postconditions.retain(|it| {
            let error = lines.next().and_then(|line| errors.get(&line));
            misfits.extend(error.map(|problem| {
                (it.condition.clone(), it.function.name.clone(), problem.to_string())
            }));
            error.is_none()
        });
        misfits.len() > before
    }

    fn write(&self, unit: &[u8]) -> Result<(), Error> {
        let path = &self.source.path;
        let heading = b"/* Postconditions as assertions, written by chaski. */\n";
        let wrappers =
            String::from_iter(self.postconditions.iter().flat_map(|it| [&it.code, "\n"]));
        let rest = format!("{PRELUDE}{}{wrappers}", line_directive(FIRST_LINE, path));
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(path, [heading, unit, rest.as_bytes()].concat()))
            .map_err(|error| Error::input(format_args!("cannot write {}: {error}", path.display())))
    }

    fn extend(&self, compiler: &Compiler, job: &mut Job) -> Result<(), Error> {
        // A glob of `-f` may match a wrapper too, which would then get its preconditions twice.
        let wrappers =
            Arc::new(BTreeSet::from_iter(self.postconditions.iter().map(|it| it.name.clone())));
        let mut directions = compiler.directions.list.clone();
        for direction in &mut directions {
            if let Direction::EntriesRequire { is_entry, .. } = direction {
                let (is_named, wrappers) = (is_entry.clone(), wrappers.clone());
                *is_entry = Arc::new(move |it| is_named(it) && !wrappers.contains(&it.name));
            }
        }
        for postcondition in &self.postconditions {
            directions
                .extend(compiler.directions.list.iter().filter_map(|it| postcondition.inherit(it)));
        }
        let mut analysed = compiler.analyse_directed(&self.source, &directions)?;
        let names = job.entries.iter().map(|entry| &job.analysed.unit.functions[*entry].name);
        let names = names.chain(self.postconditions.iter().map(|it| &it.name));
        job.entries = names.filter_map(|name| analysed.unit.function_named(name)).collect();
        analysed.unit.source.clone_from(&self.original);
        job.analysed = analysed;
        Ok(())
    }

    /// The position of the postcondition whose wrapper is there.
    pub fn position(&self, location: &Location) -> Option<usize> {
        let position = location.line.checked_sub(FIRST_LINE)? as usize;
        (position < self.postconditions.len()
            && real_path(&location.file) == real_path(&self.source.path))
        .then_some(position)
    }
}

impl Drop for Wrapped {
    fn drop(&mut self) {
        let path = &self.source.path;
        if self.postconditions.is_empty() {
            let _ = fs::remove_file(path);
            return;
        }
        let way = layout::key(path.parent().unwrap_or(path), &self.original);
        let way = way.as_os_str().as_bytes();
        // If it cannot be included, the copy serves.
        if !way.iter().any(|byte| b"\"\n\r".contains(byte)) {
            let _ = self.write(&[b"#include \"", way, b"\"\n"].concat());
        }
    }
}

impl Postcondition {
    /// What the user says of the function's inputs goes for those of its wrapper.
    fn inherit(&self, direction: &Direction) -> Option<Direction> {
        let name = self.name.clone();
        let requires = |condition: &String| Direction::Requires {
            function: self.name.clone(),
            condition: condition.clone(),
        };
        match direction {
            Direction::Requires { function, condition } if *function == self.function.name => {
                Some(requires(condition))
            }
            Direction::EntriesRequire { is_entry, condition } if is_entry(&self.function) => {
                Some(requires(condition))
            }
            Direction::Member { owner: Owner::Function(function), member, fact }
                if *function == self.function.name =>
            {
                Some(Direction::Member {
                    owner: Owner::Function(name),
                    member: member.clone(),
                    fact: fact.clone(),
                })
            }
            _ => None,
        }
    }
}

fn line_directive(line: u32, file: &Path) -> String {
    let escape = |byte: &u8| match *byte {
        b'"' | b'\\' | b'?' | ..b' ' | 0x7f.. => format!("\\{byte:03o}"),
        plain => char::from(plain).to_string(),
    };
    format!(
        "#line {line} \"{}\"\n",
        String::from_iter(file.as_os_str().as_bytes().iter().map(escape))
    )
}
