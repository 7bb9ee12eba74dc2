//! What the user says about inputs, as a flat list for the front end, and the check that each
//! entry has found something to apply to.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use chaski_front::{Analysed, Assertion, Direction, Effect, Fact, NameKind, Owner};
use toml::Spanned;

use super::Config;
use super::schema::{Bound, Failure, Member, Text};
use crate::compiler::Compiler;
use crate::scope::{Selection, pattern, suggestion};
use crate::{Error, Options};

#[derive(Default)]
pub(crate) struct Directions {
    pub list: Vec<Direction>,
    /// For each that the configuration gives, its place there. Those of `--requires` follow.
    spans: Vec<Range<usize>>,
    config: Option<Arc<Config>>,
}

impl Directions {
    pub fn new(options: &Options) -> Result<Self, Error> {
        let mut this = Self { config: options.config.clone(), ..Self::default() };
        if let Some(config) = &options.config {
            this.add_all(config)?;
        }
        if !options.requires.is_empty() && options.functions.is_empty() {
            return Err(Error::input(
                "--requires is about the functions that -f names, and there is no -f",
            ));
        }
        let selection = Arc::new(Selection::new(options)?);
        this.list.extend(options.requires.iter().cloned().map(|condition| {
            let selection = selection.clone();
            Direction::EntriesRequire {
                is_entry: Arc::new(move |it| selection.names(it)),
                condition,
            }
        }));
        Ok(this)
    }

    fn add<T>(&mut self, place: &Spanned<T>, direction: Direction) {
        self.list.push(direction);
        self.spans.push(place.span());
    }

    fn add_all(&mut self, config: &Config) -> Result<(), Error> {
        let (document, plain) = (&config.document, |text: &Text| text.get_ref().clone());
        for name in &document.project.set_up {
            self.add(name, Direction::SetUp(plain(name)));
        }
        let globs = &document.project.interrupts;
        for (glob, pattern) in globs.iter().zip(config.each(globs, pattern)?) {
            let matches = Arc::new(move |name: &str| pattern.matches(name));
            self.add(glob, Direction::Interrupts { glob: plain(glob), matches });
        }
        for (name, assertion) in &document.assertions {
            let argument = assertion.argument.map_or(0, |number| number.get() as usize - 1);
            let is_fault = assertion.failure == Failure::Fault;
            self.add(
                name,
                Direction::Assertion(Assertion { name: plain(name), argument, is_fault }),
            );
        }
        for (name, function) in &document.functions {
            self.add_owner(config, name, Owner::Function(plain(name)), &function.parameters)?;
            let classes = function.parameters.values().flat_map(|it| it.partition.iter().flatten());
            if let Some(first) = function.labels.iter().map(|it| &it.when).chain(classes).next() {
                self.add(first, Direction::Defined(plain(name)));
            }
            for text in &function.requires {
                self.add(
                    text,
                    Direction::Requires { function: plain(name), condition: plain(text) },
                );
            }
        }
        for (name, ty) in &document.types {
            self.add_owner(config, name, Owner::Type(plain(name)), &ty.fields)?;
            for factory in &ty.factories {
                self.add(factory, Direction::Factory { ty: plain(name), function: plain(factory) });
            }
        }
        Ok(())
    }

    fn add_owner<'a>(
        &mut self,
        config: &Config,
        name: &Text,
        owner: Owner,
        members: impl IntoIterator<Item = (&'a Text, &'a Member)>,
    ) -> Result<(), Error> {
        self.add(name, Direction::Exists(owner.clone()));
        for (name, member) in members {
            if let Some(problem) = contradiction(&owner, member) {
                return Err(config.error(name.span(), problem));
            }
            for fact in [Spanned::new(name.span(), Fact::Exists)].into_iter().chain(facts(member)) {
                let (owner, member) = (owner.clone(), name.get_ref().clone());
                self.add(&fact, Direction::Member { owner, member, fact: fact.get_ref().clone() });
            }
        }
        Ok(())
    }

    /// Fails for the first direction that is wrong, or that fits none of `units`. A name is let
    /// pass if one of `others`, the sources of the project that are left out, may have it.
    pub fn check(
        &self,
        compiler: &Compiler,
        units: &[&Analysed],
        others: &[PathBuf],
    ) -> Result<(), Error> {
        let verdicts = (0..self.list.len()).filter_map(|at| {
            let effects = units.iter().map(|analysed| &analysed.effects[at]);
            let weightiest = effects.min_by_key(|effect| match effect {
                Effect::Wrong(_) => 0,
                Effect::Applied => 1,
                Effect::Misfit(_) => 2,
                // Of a factory, the units that know the type have more to say.
                Effect::Absent { kind, .. } => 3 + u8::from(*kind == NameKind::Type),
            });
            Some((at, weightiest?))
        });
        let mut verdicts: Vec<_> = verdicts.collect();
        verdicts.sort_by_key(|(at, _)| self.spans.get(*at).map(|span| span.start));
        let absent = verdicts.iter().filter_map(|(_, effect)| match effect {
            Effect::Absent { name, .. } => Some(last_word(name)),
            _ => None,
        });
        let nowhere = unmentioned(compiler, others, absent.collect());
        let problem = verdicts.iter().find_map(|(at, effect)| match effect {
            Effect::Applied => None,
            Effect::Wrong(problem) | Effect::Misfit(problem) => Some((*at, problem.clone())),
            // Only a plain name can be looked for in the sources that are left out.
            Effect::Absent { kind: NameKind::Handler, name }
                if !others.is_empty() && name.contains(['*', '?', '[']) =>
            {
                None
            }
            Effect::Absent { kind, name } => {
                nowhere.contains(&last_word(name)).then(|| (*at, unknown(*kind, name, units)))
            }
        });
        problem.map_or(Ok(()), |(at, problem)| Err(self.error(at, &problem)))
    }

    fn error(&self, at: usize, problem: &str) -> Error {
        match (&self.list[at], self.config.as_ref().zip(self.spans.get(at))) {
            (_, Some((config, span))) => config.error(span.clone(), problem),
            (Direction::EntriesRequire { condition, .. }, None) => {
                Error::input(format_args!("--requires `{condition}`: {problem}"))
            }
            _ => Error::input(problem),
        }
    }
}

fn contradiction(owner: &Owner, member: &Member) -> Option<&'static str> {
    let sizes = [
        member.length.is_some(),
        member.count.is_some(),
        member.string.as_ref().is_some_and(|it| *it.get_ref()),
    ];
    let number = |bound: &Option<Spanned<Bound>>| bound.as_ref()?.get_ref().number();
    if sizes.iter().filter(|is_given| **is_given).count() > 1 {
        Some("only one of `length`, `count` and `string` can say how much is behind a pointer")
    } else if matches!(owner, Owner::Type(_)) && (member.min.is_some() || member.max.is_some()) {
        Some("only a parameter can have `min` or `max`; give the functions a `requires` instead")
    } else if matches!(owner, Owner::Type(_)) && member.partition.is_some() {
        Some("only a parameter can have a `partition`; its classes may name fields")
    } else {
        let is_empty =
            number(&member.min).zip(number(&member.max)).is_some_and(|(min, max)| min > max);
        is_empty.then_some("its `min` is above its `max`")
    }
}

fn facts(member: &Member) -> impl Iterator<Item = Spanned<Fact>> {
    fn fact<T>(value: &Option<Spanned<T>>, make: fn(&T) -> Fact) -> Option<Spanned<Fact>> {
        value.as_ref().map(|value| Spanned::new(value.span(), make(value.get_ref())))
    }
    let facts = [
        fact(&member.string, |it| Fact::IsText(*it)),
        fact(&member.length, |it| Fact::Length(it.clone())),
        fact(&member.count, |it| Fact::Count(it.get())),
        fact(&member.nullable, |it| Fact::IsNullable(*it)),
        fact(&member.points_to, |it| Fact::PointsTo(it.clone())),
        fact(&member.min, |it| Fact::AtLeast(it.to_c())),
        fact(&member.max, |it| Fact::AtMost(it.to_c())),
    ];
    facts.into_iter().flatten()
}

/// The tag of `struct node`.
fn last_word(name: &str) -> &str {
    name.split_whitespace().next_back().unwrap_or(name)
}

/// Those of `words` that are in none of `sources`. One that cannot be read is passed over.
fn unmentioned<'a>(
    compiler: &Compiler,
    sources: &[PathBuf],
    words: HashSet<&'a str>,
) -> Vec<&'a str> {
    let mut words = Vec::from_iter(words);
    for source in sources.iter().filter_map(|path| compiler.project.source(path).ok()) {
        if !words.is_empty() {
            words = chaski_front::unmentioned(&compiler.toolchain, &source, words.clone())
                .unwrap_or(words);
        }
    }
    words
}

fn unknown(kind: NameKind, name: &str, units: &[&Analysed]) -> String {
    let units = units.iter().map(|analysed| &analysed.unit);
    let (noun, known): (_, Vec<_>) = match kind {
        NameKind::Function => {
            ("function", units.flat_map(|it| &it.functions).map(|it| it.name.as_str()).collect())
        }
        NameKind::Definition => {
            return format!("no source defines `{name}`, so it can have no labels");
        }
        NameKind::Handler => return format!("no source defines a function that matches `{name}`"),
        NameKind::Type => {
            let types = units.flat_map(|it| &it.types.types).filter(|it| it.size > 0);
            ("type", types.filter_map(|it| it.name.as_deref()).collect())
        }
        NameKind::Macro => ("macro", units.flat_map(|it| &it.names).map(String::as_str).collect()),
    };
    let hint = suggestion(name, known).filter(|(is_close, nearest)| *is_close && *nearest != name);
    let hint = hint.map(|(_, nearest)| format!("; did you mean `{nearest}`?")).unwrap_or_default();
    format!("no source has a {noun} `{name}`{hint}")
}
