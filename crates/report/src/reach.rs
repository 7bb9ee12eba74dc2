//! The verdict of `chaski reach`, as text and as JSON.

use std::borrow::Cow;

use chaski_model::fault::Fault;
use chaski_model::findings::Stats;
use chaski_model::objective::{Cause, Location};
use chaski_model::proof::{Method, Proof};
use chaski_model::record::Runnable;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::json::{self, FORMAT, Totals};
use crate::printable::{printable, printable_lines};
use crate::proofs::{self, FaultJson};
use crate::text::{cause_name, explained, join};

pub struct Reach {
    pub function: String,
    pub location: Location,
    /// What was asked, such as `return 0 is reached`.
    pub text: String,
    pub answer: Answer,
    /// The least and the greatest value that parameters of `function` can have in a run that gets there.
    pub ranges: Vec<(String, i128, i128)>,
    /// Those whose range is that of their type.
    pub free_parameters: Vec<String>,
    pub stats: Stats,
}

pub enum Answer {
    Reached(Witness),
    Unreachable(Proof),
    Unknown { cause: Cause, reason: String },
}

/// A test whose native run got there.
pub struct Witness {
    pub name: String,
    /// The one that it calls last.
    pub function: String,
    /// The arguments of that call, by the names of the parameters.
    pub inputs: Vec<(String, Value)>,
    /// The calls before that one, each as a function and its arguments.
    pub earlier_calls: Vec<(String, Vec<(String, Value)>)>,
    /// Its C function.
    pub text: String,
    pub runnable: Runnable,
    pub white_box: bool,
    /// What goes wrong afterwards, if it is a reproducer.
    pub fault: Option<Fault>,
}

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    verdict: &'static str,
    file: Cow<'a, str>,
    function: &'a str,
    line: u32,
    text: &'a str,
    reason: String,
    inputs: Map<String, Value>,
    earlier_calls: Vec<Value>,
    ranges: Map<String, Value>,
    test: Option<&'a str>,
    test_text: Option<&'a str>,
    test_file: Option<Cow<'a, str>>,
    test_command: Option<&'a str>,
    white_box: bool,
    on_fault_path: bool,
    method: Option<Method>,
    assumptions: &'a [String],
    behind_fault: bool,
    fault: Option<FaultJson<'a>>,
    cause: Option<Cause>,
    stats: Totals,
}

impl Reach {
    pub fn is_reached(&self) -> bool {
        matches!(self.answer, Answer::Reached(_))
    }

    pub fn to_json(&self) -> String {
        let (reason, witness, proof, cause) = match &self.answer {
            Answer::Reached(witness) => (witness.reason(), Some(witness), None, None),
            Answer::Unreachable(proof) => (proof.reason.clone(), None, Some(proof), None),
            Answer::Unknown { cause, reason } => (reason.clone(), None, None, Some(*cause)),
        };
        let ahead = witness.and_then(|it| it.fault.as_ref());
        let behind = proof.and_then(|it| it.behind_fault.as_ref());
        let range = |(name, least, greatest): &(String, _, _)| {
            (name.clone(), json!([number(*least), number(*greatest)]))
        };
        let earlier_calls = witness.iter().flat_map(|it| &it.earlier_calls).map(
            |(name, inputs)| json!({"function": name, "inputs": Map::from_iter(inputs.clone())}),
        );
        json::safe_to_print(&Document {
            format: FORMAT,
            verdict: self.verdict(),
            file: self.location.file.to_string_lossy(),
            function: &self.function,
            line: self.location.line,
            text: &self.text,
            reason,
            inputs: witness.iter().flat_map(|it| it.inputs.clone()).collect(),
            earlier_calls: earlier_calls.collect(),
            ranges: self.ranges.iter().map(range).collect(),
            test: witness.map(|it| it.name.as_str()),
            test_text: witness.map(|it| it.text.as_str()),
            test_file: witness.map(|it| it.runnable.file.to_string_lossy()),
            test_command: witness.map(|it| it.runnable.command.as_str()),
            white_box: witness.is_some_and(|it| it.white_box),
            on_fault_path: ahead.is_some(),
            method: proof.map(|it| it.method),
            assumptions: proof.map_or(&[], |it| &it.assumptions),
            behind_fault: behind.is_some(),
            fault: ahead.or(behind).map(Into::into),
            cause,
            stats: [self.stats].into_iter().collect(),
        })
    }

    pub fn to_text(&self) -> String {
        let Self { function, location: Location { file, line, .. }, text, .. } = self;
        let goal =
            printable(format_args!("Goal: {}:{line}: in {function}: {text}", file.display()));
        let (verdict, test) = match &self.answer {
            Answer::Reached(witness) => (witness.inputs_as_text(), witness.test_as_text()),
            Answer::Unreachable(proof) => {
                let heading = match proof.behind_fault {
                    Some(_) => "Unreachable without undefined behaviour:",
                    None => "Unreachable:",
                };
                (explained(heading, &proofs::explanation(proof)), String::new())
            }
            Answer::Unknown { cause, reason } => {
                (explained("Unknown:", &format!("{}: {reason}", cause_name(*cause))), String::new())
            }
        };
        join([goal, verdict, self.ranges_as_text(), test])
    }

    fn ranges_as_text(&self) -> String {
        let narrowed = self.ranges.iter().filter(|it| !self.free_parameters.contains(&it.0));
        if narrowed.clone().next().is_none() {
            return String::new();
        }
        let line = |(name, least, greatest): &(String, i128, i128)| match least == greatest {
            true => format!("{name} == {least}\n"),
            false => format!("{least} <= {name} <= {greatest}\n"),
        };
        let heading = format!(
            "Propagation shows that it needs, on entry to {}, in the call that gets there:",
            self.function
        );
        explained(&heading, &String::from_iter(narrowed.map(line)))
    }

    fn verdict(&self) -> &'static str {
        match self.answer {
            Answer::Reached(_) => "reached",
            Answer::Unreachable(_) => "unreachable",
            Answer::Unknown { .. } => "unknown",
        }
    }
}

impl Witness {
    fn reason(&self) -> String {
        let mut reason = format!("a native run of {} gets there", self.name);
        if let Some(fault) = &self.fault {
            reason += &format!(", on its way to the {}", proofs::placed(fault));
        }
        if self.white_box {
            reason +=
                "; it calls a static function or sets private state, which real callers cannot";
        }
        reason
    }

    fn inputs_as_text(&self) -> String {
        let inputs = self.inputs.iter().map(|(name, value)| format!("{name} = {value}\n"));
        let earlier = self.earlier_calls.iter().map(|(function, inputs)| {
            let inputs = inputs.iter().map(|(name, value)| format!("{name} = {value}"));
            format!("after a call of {function}({})\n", Vec::from_iter(inputs).join(", "))
        });
        let heading = format!("Reached by a call of {}:", self.function);
        explained(&heading, &(String::from_iter(inputs.chain(earlier)) + &self.reason()))
    }

    fn test_as_text(&self) -> String {
        let Runnable { file, command } = &self.runnable;
        let how = explained(&format!("To run it, in {}:", file.display()), command);
        format!("{}\n\n{how}", printable_lines(&self.text))
    }
}

/// As among the inputs, one beyond 64 bits is a string.
fn number(value: i128) -> Value {
    let small = i64::try_from(value).map(Value::from).or(u64::try_from(value).map(Value::from));
    small.unwrap_or_else(|_| value.to_string().into())
}
