//! The property files of Test-Comp, and the objectives that each asks for.

use std::path::Path;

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

    /// For an error, leaves the entry of its function or, if that has no body, its calls.
    pub fn narrow(&self, unit: &mut Unit) {
        let Goal::Call(name) = &self.goal else { return };
        let defined = unit.functions.position(|it| it.name == *name && it.is_defined);
        unit.constant_conditions.clear();
        unit.objectives.retain(|it| match defined {
            Some(function) => it.function == function && it.criterion == "function",
            None => {
                it.criterion == "call" && it.subject.split('(').next().map(str::trim) == Some(name)
            }
        });
    }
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
