//! Input-domain coverage: the values of each parameter fall into classes, and a function is called
//! with each combination of them.

use super::{Criterion, Event, Goal, Subject};
use crate::labels::Role;
use crate::syntax::{Domain, Parameter, Tree};

const MOST_COMBINATIONS: usize = 256;

pub struct InputDomains;

struct Class {
    /// The position of the parameter, and that of the class among its own.
    tag: (usize, usize),
    wording: String,
    predicate: String,
}

impl Criterion for InputDomains {
    fn name(&self) -> &'static str {
        "idc"
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        let partitions = (0..tree.parameters.len()).map(|position| partition(tree, position));
        let partitions = Vec::from_iter(partitions.filter(|classes| !classes.is_empty()));
        let count = partitions.iter().map(Vec::len).reduce(usize::saturating_mul);
        match count {
            None => Vec::new(),
            Some(count) if count <= MOST_COMBINATIONS || partitions.len() == 1 => {
                combinations(&partitions).iter().map(|classes| goal(classes)).collect()
            }
            Some(_) => {
                let claim = format!("has more than {MOST_COMBINATIONS} combinations of inputs");
                let excess =
                    Goal { subject: Subject::Function, ..Goal::beyond_limit(Tree::BODY, claim) };
                partitions.iter().flatten().map(|class| goal(&[class])).chain([excess]).collect()
            }
        }
    }
}

fn goal(classes: &[&Class]) -> Goal {
    let wordings = Vec::from_iter(classes.iter().map(|class| &*class.wording));
    let predicates = Vec::from_iter(classes.iter().map(|class| format!("({})", class.predicate)));
    let tag = format!("idc{:?}", Vec::from_iter(classes.iter().map(|class| class.tag)));
    let event = Event::Holds { tag, predicate: predicates.join("&") };
    Goal::new(
        Subject::Function,
        &format!("is called when {}", wordings.join(", ")),
        Tree::BODY,
        event,
    )
}

fn combinations(partitions: &[Vec<Class>]) -> Vec<Vec<&Class>> {
    partitions.iter().fold(vec![Vec::new()], |starts, classes| {
        let longer = starts
            .iter()
            .flat_map(|start| classes.iter().map(move |class| [&start[..], &[class]].concat()));
        longer.collect()
    })
}

fn partition(tree: &Tree, position: usize) -> Vec<Class> {
    let having = |role: Role| tree.labels.iter().filter(move |label| label.role == role);
    let given = having(Role::Class(position)).map(|it| (it.wording.clone(), it.code.clone()));
    let mut classes = Vec::from_iter(given);
    if classes.is_empty() && having(Role::NoClasses(position)).next().is_none() {
        classes = of_type(&tree.parameters[position]);
    }
    let classes = classes.into_iter().enumerate();
    classes
        .map(|(at, (wording, predicate))| Class { tag: (position, at), wording, predicate })
        .collect()
}

/// The wording and the predicate of each class. No predicate branches.
fn of_type(Parameter { name, domain }: &Parameter) -> Vec<(String, String)> {
    let class = |words: &str, predicate| (format!("{name} is {words}"), predicate);
    let equal = |words: &str, value: &str| class(words, format!("{name}=={value}"));
    let between =
        |words, low: &str, high: &str| class(words, format!("({name}>{low})&({name}<{high})"));
    match domain {
        Domain::Other => Vec::new(),
        Domain::Bool => vec![equal("false", "0"), equal("true", "1")],
        Domain::Pointer => vec![equal("null", "0"), class("not null", format!("{name}!=0"))],
        Domain::Enum(values) => values.iter().map(|it| equal(&it.0, &literal(it.1))).collect(),
        &Domain::Integer { least, greatest } => {
            let (low, high) = (literal(least), literal(greatest));
            let below = [equal("its minimum", &low), between("negative", &low, "0")];
            let rest =
                [equal("0", "0"), between("positive", "0", &high), equal("its maximum", &high)];
            below.into_iter().filter(|_| least < 0).chain(rest).collect()
        }
        Domain::Float => vec![
            equal("minus infinity", "-__builtin_inff()"),
            between("negative", "-__builtin_inff()", "0"),
            equal("0", "0"),
            between("positive", "0", "__builtin_inff()"),
            equal("infinity", "__builtin_inff()"),
            class("NaN", format!("{name}!={name}")),
        ],
    }
}

fn literal(value: i128) -> String {
    match value {
        ..0 => format!("({}-1)", value + 1),
        _ if value > i64::MAX.into() => format!("{value}u"),
        _ => value.to_string(),
    }
}
