//! In C++ one function of the source may be many in the IR: instances of a template, or the variants of
//! a constructor. What is known of it holds for each.

use std::collections::BTreeSet;

use chaski_ir::{Kind, Module, mangling};
use chaski_model::unit::Unit;

use super::{Survey, UNSEEN};

impl Survey {
    /// Finds them by their labels. A function that has no symbol of its own takes that of the first.
    pub(super) fn spread_to_instances(&mut self, unit: &mut Unit, module: &Module) {
        let Some(cxx) = &mut unit.cxx else { return };
        for function in &module.functions {
            let instructions = function.blocks.iter().flat_map(|it| &it.instructions);
            let owners = BTreeSet::from_iter(instructions.filter_map(|it| match it.kind {
                Kind::Label { label, .. } => Some(unit.labels[label].function),
                _ => None,
            }));
            for owner in owners {
                cxx.instances.entry(owner).or_default().push(function.name.clone());
            }
        }
        for (id, function) in unit.functions.iter_mut_enumerated() {
            let instances = cxx.instances.get(&id).map_or(&[][..], Vec::as_slice);
            let (opaque, unordered) = (
                self.caveats.opaque.get(&function.symbol).cloned(),
                self.caveats.unordered.get(&function.symbol).cloned(),
            );
            for instance in instances {
                self.examined.insert(instance.clone());
                self.caveats.opaque.extend(opaque.clone().map(|it| (instance.clone(), it)));
                self.caveats.unordered.extend(unordered.clone().map(|it| (instance.clone(), it)));
            }
            // A lambda is `constexpr` without saying so.
            if self.mentions.has(&function.name, &["constexpr", "consteval"])
                || function.name.contains("::lambda#")
            {
                self.evaluated_early.extend(instances.iter().cloned());
            }
            if let Some(first) = instances.first().filter(|_| !instances.contains(&function.symbol))
            {
                function.symbol.clone_from(first);
            }
        }
    }

    /// What is said of a function or of one instance goes for all. Names in C++ cannot be followed as
    /// words, so what the IR does not show in full may get at anything.
    pub(super) fn heed_opaque_instances(&mut self, unit: &Unit) {
        let opaque = &mut self.caveats.opaque;
        for instances in unit.cxx.iter().flat_map(|it| it.instances.values()) {
            if let Some(what) = instances.iter().find_map(|it| opaque.get(it)).cloned() {
                opaque.extend(instances.iter().map(|it| (it.clone(), what.clone())));
            }
        }
        let is_hiding = |(symbol, what): (&String, &String)| {
            what != UNSEEN && !mangling::is_of_standard_library(symbol)
        };
        let mentions = &mut self.mentions;
        mentions.exposes_all |= opaque.iter().any(is_hiding)
            || !mentions.exposed.is_empty()
            || !mentions.handlers.is_empty();
    }
}
