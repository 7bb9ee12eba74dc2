//! The property files of Test-Comp, and the objectives that each asks for.

use std::path::Path;

use chaski_front::Analysed;
use chaski_ir::{Constant, Instruction, Kind, Module};
use chaski_model::unit::Unit;

use crate::{Error, without_mark};

const BRANCHES: &str = "COVER( init(main()), FQL(COVER EDGES(@DECISIONEDGE)) )";

#[derive(Clone, Debug)]
pub(crate) struct Property {
    /// As its file has it.
    pub text: String,
    goal: Goal,
}

#[derive(Clone, Debug)]
enum Goal {
    Criterion(&'static str),
    /// Of the function with this name.
    Call(String),
}

impl Property {
    /// Without a file, it is that of branch coverage.
    pub fn read(path: Option<&Path>) -> Result<Self, Error> {
        let Some(path) = path else {
            return Ok(Self { text: BRANCHES.into(), goal: Goal::Criterion("branch") });
        };
        let name = path.display();
        let bytes = std::fs::read(path)
            .map_err(|error| Error::input(format_args!("cannot read {name}: {error}")))?;
        let text = String::from_utf8_lossy(without_mark(&bytes)).trim().to_owned();
        let goal = Goal::parse(&String::from_iter(text.split_whitespace())).ok_or_else(|| {
            Error::input(format_args!(
                "{name} is not a property that chaski knows. It must be like `{BRANCHES}`, with \
                 @DECISIONEDGE, @CONDITIONEDGE, @BASICBLOCKENTRY or @CALL(function)"
            ))
        })?;
        Ok(Self { text, goal })
    }

    pub fn is_of_error(&self) -> bool {
        matches!(self.goal, Goal::Call(_))
    }

    pub fn criteria(&self) -> Vec<String> {
        let own = if let Goal::Criterion(name) = self.goal { name } else { "call" };
        vec!["function".into(), own.into()]
    }

    /// Allows only tests that the format can hold. For an error, leaves the entry of its function or, if that
    /// has no body, its calls.
    pub fn narrow(&self, Analysed { unit, module, .. }: &mut Analysed) -> Result<(), Error> {
        unit.hints.is_closed = true;
        let Goal::Call(name) = &self.goal else { return Ok(()) };
        let defined = unit.functions.position(|it| it.name == *name && it.is_defined);
        unit.constant_conditions.clear();
        unit.objectives.retain(|it| match defined {
            Some(function) => it.function == function && it.criterion == "function",
            None => {
                it.criterion == "call" && it.subject.split('(').next().map(str::trim) == Some(name)
            }
        });
        if defined.is_none() && has_other_uses(unit, module, name) {
            return Err(Error::input(format_args!(
                "`{name}` may be called through a pointer, which shows only if it has a body; define it in {}",
                unit.source.display()
            )));
        }
        Ok(())
    }
}

/// Whether the code uses a function more often than it has objectives for calls of it.
fn has_other_uses(unit: &Unit, module: &Module, name: &str) -> bool {
    let is_it = |constant: Constant| constant.symbol().is_some_and(|it| module.name(it) == name);
    let is_users = |symbol: &str| !symbol.starts_with("__chaski_");
    let labels = Vec::from_iter(unit.objectives.iter().flat_map(|it| it.labels()));
    let (mut uses, mut probes) = (0, 0);
    for function in module.functions.iter().filter(|it| is_users(&it.name)) {
        let mut count = |value: chaski_ir::Value| {
            uses += usize::from(function.values[value].constant.is_some_and(is_it))
        };
        for block in &function.blocks {
            block.terminator.for_each_operand(&mut count);
            for Instruction { kind, .. } in &block.instructions {
                kind.for_each_operand(&mut count);
                probes += usize::from(
                    matches!(kind, Kind::Label { label, .. } if labels.contains(label)),
                );
            }
        }
    }
    let mut tables =
        module.data.iter().filter(|it| is_users(&it.name)).flat_map(|it| it.relocations());
    uses > probes || tables.any(|it| is_it(it.1))
}

impl Goal {
    /// `text` has no spaces.
    fn parse(text: &str) -> Option<Self> {
        match text.strip_prefix("COVER(init(main()),FQL(COVEREDGES(@")?.strip_suffix(")))")? {
            "DECISIONEDGE" | "CONDITIONEDGE" => Some(Self::Criterion("branch")),
            "BASICBLOCKENTRY" => Some(Self::Criterion("statement")),
            other => {
                let name = other.strip_prefix("CALL(")?.strip_suffix(')')?;
                let is_name =
                    !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_');
                is_name.then(|| Self::Call(name.into()))
            }
        }
    }
}
