//! Turns preconditions and ranges into C that a thunk runs ahead of its call.

use std::collections::BTreeMap;

use chaski_model::IndexVec;
use chaski_model::proof::Precondition;
use chaski_model::unit::{Function, FunctionId, Unit};

use super::{Direction, Effect, Fact, Owner, lines, macro_lines, preprocess_again};
use crate::glue::{FILE, errors_by_line};
use crate::libclang::Type;
use crate::tokens::one_line;
use crate::unit::without_aliases;
use crate::{Error, Source, Toolchain, clang, tokens};

/// Goes before each condition in the text that is preprocessed.
const SEPARATOR: &str = "__chaski_condition";

/// One condition of one function.
pub struct Guard {
    pub function: FunctionId,
    /// None if the language itself asks for it.
    direction: Option<usize>,
    is_of_entries: bool,
    /// A block on one line.
    pub code: String,
    /// As the user wrote it.
    condition: String,
}

impl Guard {
    pub(super) fn built_in(function: FunctionId, code: &str) -> Self {
        let (code, condition) = (code.to_owned(), String::new());
        Self { function, direction: None, is_of_entries: false, code, condition }
    }

    /// There is none if the user did not ask for the guard.
    pub fn precondition(&self, unit: &Unit) -> Option<Precondition> {
        let condition = tokens::normalise(self.condition.as_bytes());
        let text = format!("`{}` requires `{condition}`", unit.functions[self.function].name);
        self.direction.map(|_| Precondition { function: Some(self.function), text })
    }

    /// Notes that the condition does not compile. Tells whether tests may call the function all the
    /// same, as they may if it is static: the condition can then be meant for a namesake.
    pub fn fail(&self, unit: &Unit, problem: &str, effects: &mut [Effect]) -> bool {
        let Some(direction) = self.direction else { return false };
        let function = &unit.functions[self.function];
        let message = format!("this does not compile for `{}`: {problem}", function.name);
        let is_certain = self.is_of_entries || function.is_defined && !function.is_static;
        effects[direction] =
            if is_certain { Effect::Wrong(message) } else { Effect::Misfit(message) };
        function.is_static
    }
}

/// `readable` are the types of the parameters that a guard can read. A guard that cannot be made has an
/// `#error` for its code, and so fails with those that do not compile.
pub fn guards(
    toolchain: &Toolchain,
    source: &Source,
    unit: &Unit,
    readable: &IndexVec<FunctionId, Vec<Option<Type>>>,
    directions: &[Direction],
    effects: &[Effect],
) -> Result<Vec<Guard>, Error> {
    let mut guards = Vec::new();
    for (direction, said) in
        directions.iter().enumerate().filter(|(at, _)| effects[*at] == Effect::Applied)
    {
        let is_of_entries = matches!(said, Direction::EntriesRequire { .. });
        guards.extend(unit.functions.iter_enumerated().filter_map(|(function, declared)| {
            Some(Guard {
                function,
                direction: Some(direction),
                is_of_entries,
                code: String::new(),
                condition: condition(said, declared)?,
            })
        }));
    }
    if guards.is_empty() {
        return Ok(guards);
    }
    let conditions: Vec<_> = guards.iter().map(|guard| guard.condition.as_str()).collect();
    for (expanded, guard) in expand(toolchain, source, &conditions)?.into_iter().zip(&mut guards) {
        let function = &unit.functions[guard.function];
        guard.code = match expanded {
            Ok(condition) => block(function, &readable[guard.function], &condition),
            Err(problem) => format!("#error {problem}"),
        };
    }
    Ok(guards)
}

/// What `direction` asks of the callers of `function`.
fn condition(direction: &Direction, function: &Function) -> Option<String> {
    match direction {
        Direction::Requires { function: name, condition } => {
            (*name == function.name).then(|| condition.clone())
        }
        Direction::EntriesRequire { is_entry, condition } => {
            is_entry(function).then(|| condition.clone())
        }
        Direction::Member { owner: Owner::Function(name), member, fact } => match fact {
            _ if *name != function.name => None,
            Fact::AtLeast(bound) => Some(format!("{member} >= ({bound})")),
            Fact::AtMost(bound) => Some(format!("{member} <= ({bound})")),
            _ => None,
        },
        _ => None,
    }
}

/// Each condition on one line, with the macros of the end of the unit expanded, or what is wrong.
fn expand(
    toolchain: &Toolchain,
    source: &Source,
    conditions: &[&str],
) -> Result<Vec<Result<String, String>>, Error> {
    let whole = clang::preprocess(toolchain, source)?;
    let mut head: Vec<u8> = macro_lines(lines(&whole)).flatten().copied().collect();
    head.extend(
        format!("#ifndef NULL\n#define NULL ((void *)0)\n#endif\n# 1 \"{FILE}\"\n").bytes(),
    );

    let mut results: Vec<_> = conditions.iter().map(|condition| one_line(condition)).collect();
    let output = loop {
        let lines =
            results.iter().map(|it| format!("{SEPARATOR} {}\n", it.as_deref().unwrap_or("")));
        let text = [&head, lines.collect::<String>().as_bytes()].concat();
        let error = match preprocess_again(toolchain, source, &text) {
            Ok(output) => break output,
            Err(error) => error,
        };
        let mut problems: BTreeMap<_, _> = errors_by_line(&error.to_string());
        problems.retain(|line, _| results.get(*line).is_some_and(Result::is_ok));
        if problems.is_empty() {
            return Err(error);
        }
        problems.into_iter().for_each(|(line, problem)| results[line] = Err(problem));
    };
    let output = String::from_utf8_lossy(&output);
    let pairs = results.into_iter().zip(output.split(SEPARATOR).skip(1));
    Ok(pairs.map(|(result, expanded)| result.and_then(|_| one_line(expanded))).collect())
}

/// Declares the parameters that the condition names, and tests it.
fn block(function: &Function, types: &[Option<Type>], condition: &str) -> String {
    let mut code = String::from("{ ");
    for (position, (parameter, ty)) in function.parameters.iter().zip(types).enumerate() {
        let name = &parameter.name;
        if tokens::tokens(condition.as_bytes()).any(|word| word == name.as_bytes())
            && let Some(ty) = ty.map(decayed)
        {
            code +=
                &format!("{ty} {name} = *(__typeof__({name}) *)__chaski_arguments[{position}]; ");
        }
    }
    code + &format!("if (!({condition})) __chaski_reject(); }}")
}

fn decayed(ty: Type) -> String {
    let plain = without_aliases(ty);
    match () {
        () if plain.is_array() => format!("__typeof__({}) *", plain.element().spelling()),
        () if plain.is_function() => format!("__typeof__({}) *", ty.spelling()),
        () => format!("__typeof__({})", ty.spelling()),
    }
}
