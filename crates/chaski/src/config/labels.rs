//! The labels and partitions of a `chaski.toml`, as the criteria take them.

use chaski_front::{Configured, Purpose};

use super::Config;
use super::schema::{Function, Label, Text};

impl Config {
    pub fn predicates(&self) -> impl Iterator<Item = Configured> {
        self.document.functions.iter().flat_map(move |(name, function)| {
            purposes(function).into_iter().map(move |(place, purpose)| Configured {
                function: name.get_ref().clone(),
                purpose,
                origin: self.location(place.span()),
            })
        })
    }
}

/// Each with the text that a message about it points to.
fn purposes(function: &Function) -> Vec<(&Text, Purpose)> {
    let mut purposes =
        Vec::from_iter(function.labels.iter().map(|Label { when, name, before }| {
            let predicate = when.get_ref().clone();
            (when, Purpose::Label { name: name.clone(), predicate, before: before.clone() })
        }));
    for (name, member) in &function.parameters {
        let parameter = || name.get_ref().clone();
        let is_never_null = member.nullable.as_ref().is_some_and(|it| !*it.get_ref());
        if member.partition.as_ref().map_or(is_never_null, Vec::is_empty) {
            purposes.push((name, Purpose::NoClasses { parameter: parameter() }));
        }
        purposes.extend(member.partition.iter().flatten().map(|class| {
            (class, Purpose::Class { parameter: parameter(), predicate: class.get_ref().clone() })
        }));
    }
    purposes
}
