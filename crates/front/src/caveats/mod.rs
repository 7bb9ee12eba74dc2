//! Gathers what the source says and the IR does not show, so that no proof overlooks it.

mod cxx;
mod dead;
mod mentions;
mod on_demand;
mod order;
mod switched_off;

use std::collections::BTreeMap;

use chaski_ir::{Constant, Kind, Linkage, Module, Ty, Value};
use chaski_model::objective::LabelId;
use chaski_model::proof::Caveats;
use chaski_model::unit::{Function, Unit};
use mentions::Mentions;
use on_demand::OnDemand;
use order::Order;
use rustc_hash::{FxHashMap, FxHashSet};
use switched_off::Evidence;

use crate::criteria::{Event, Probe};
use crate::libclang::Parsed;
use crate::llvm::Notes;
use crate::preprocessed::Preprocessed;
use crate::syntax::{Body, NodeId, Shape};
use crate::wording::Describer;

/// Reaching it is undefined, so what it cuts off is not dead code.
const UNREACHABLE: &str = "__builtin_unreachable";

const UNSEEN: &str = "code that only the compiler has seen";

/// What the syntax shows. It is kept until the IR is there.
pub struct Survey {
    caveats: Caveats,
    mentions: Mentions,
    evidence: Evidence,
    never_returning: FxHashSet<Vec<u8>>,
    /// By symbol.
    examined: FxHashSet<String>,
    /// The flags let the compiler fuse or reorder arithmetic on floats.
    has_loose_floats: bool,
    /// The symbols of `constexpr` functions, which have callers that the IR does not show.
    evaluated_early: Vec<String>,
    on_demand: Option<OnDemand>,
}

impl Survey {
    pub fn new<'a>(
        parsed: &Parsed,
        text: &Preprocessed,
        functions: impl Iterator<Item = &'a Function>,
    ) -> Self {
        let never_returning = functions.filter(|it| it.never_returns);
        let macros = &text.macros;
        Self {
            caveats: Caveats::default(),
            mentions: Mentions::read(parsed, text),
            evidence: Evidence::default(),
            never_returning: never_returning.map(|it| it.name.clone().into_bytes()).collect(),
            examined: FxHashSet::default(),
            evaluated_early: Vec::new(),
            on_demand: text.is_cxx().then(|| OnDemand::read(parsed, text)),
            has_loose_floats: ["__FAST_MATH__", "__FMA__", "__FMA4__"]
                .iter()
                .any(|it| macros.is_defined(it))
                || macros.number("__FINITE_MATH_ONLY__") == Some(1),
        }
    }

    /// Looks at a function with a body. One that is never examined is opaque.
    pub fn examine<'a>(
        &mut self,
        describer: Describer<'a>,
        function: &Function,
        body: &Body<'a>,
        labels: &BTreeMap<Probe, LabelId>,
    ) {
        let (tree, text, symbol) = (&body.tree, describer.text, &function.symbol);
        let callee = |call: NodeId| {
            let first = tree[call].children.first().map(|it| &tree[*it]);
            let name =
                first.filter(|it| tree[call].shape == Shape::Call && it.shape == Shape::Fixed);
            name.map_or(&[][..], |it| &text.text[it.span.clone()])
        };
        let never_returns =
            |call: NodeId| tree[call].never_returns || self.never_returning.contains(callee(call));
        let uses = labels.keys().filter(|it| matches!(it.event, Event::DefinedBy(_)));
        let order = Order::new(tree, uses.map(|it| it.node).collect(), never_returns);
        let lines = order.unordered_lines(text);
        if !lines.is_empty() {
            self.caveats.unordered.insert(symbol.clone(), lines);
        }
        let obstacle = tree.returns_twice.then_some("a call that returns twice");
        if let Some(what) = obstacle.or_else(|| order.obstacle()) {
            self.caveats.opaque.insert(symbol.clone(), what.to_owned());
        }
        if !labels.is_empty() {
            let ends = |call| never_returns(call) && callee(call) != UNREACHABLE.as_bytes();
            self.evidence.add(describer, function, body, labels, &ends);
        }
        self.examined.insert(symbol.clone());
    }

    /// Adds to the caveats of `unit`, which has those that the user's directions give.
    pub fn conclude(mut self, unit: &mut Unit, module: &Module, notes: &Notes) {
        if unit.cxx.is_some() {
            self.spread_to_instances(unit, module);
        }
        let functions = unit.functions.iter().map(|it| (&*it.name, &*it.symbol));
        let pairs =
            Vec::from_iter(functions.chain(unit.globals.iter().map(|it| (&*it.name, &*it.symbol))));
        let symbols: FxHashMap<_, _> = pairs.iter().copied().collect();
        let names: FxHashMap<_, _> = pairs.iter().map(|&(name, symbol)| (symbol, name)).collect();
        let translate = |table: &FxHashMap<&str, &str>, word: &str| {
            table.get(word).map_or(word, |it| it).to_owned()
        };
        let (symbol, name) = (|it: &str| translate(&symbols, it), |it: &str| translate(&names, it));

        for (function, what) in std::mem::take(&mut self.mentions.opaque) {
            self.caveats.opaque.entry(symbol(&function)).or_insert(what);
        }
        self.has_loose_floats |=
            ["fesetround", "fesetenv"].iter().any(|it| module.function_named(it).is_some());
        let defined = || module.functions.iter().filter(|it| it.is_defined());
        for function in defined().filter(|it| !it.name.starts_with("__chaski_")) {
            if let Some(what) = self.obstacle(function, &name(&function.name), notes) {
                self.caveats.opaque.entry(function.name.clone()).or_insert(what);
            }
        }
        if unit.cxx.is_some() {
            self.heed_opaque_instances(unit);
        }
        let mut caveats = self.caveats;
        let mentions = self.mentions;
        caveats.switched_off =
            switched_off(self.evidence, unit, module, notes, &caveats, &mentions);

        let emitted: FxHashSet<_> = defined().map(|it| &*it.name).collect();
        caveats.opaque.retain(|function, _| emitted.contains(&**function));
        let handlers = mentions.handlers.iter().map(|it| symbol(it));
        caveats.interrupt_handlers =
            handlers.chain(unit.caveats.interrupt_handlers.clone()).collect();
        caveats.interrupt_handlers.retain(|function| emitted.contains(&**function));

        // The IR shows what a function in it names, but nothing of a table or function that it lacks.
        let is_hidden = |word: &str| !emitted.contains(&*symbol(word));
        let mut sources: Vec<_> = caveats.opaque.keys().map(|it| name(it)).collect();
        sources.extend(mentions.exposed.iter().filter(|it| is_hidden(it)).cloned());
        let named = mentions.spread(sources, is_hidden);
        let named = named.iter().chain(&mentions.exposed).chain(&mentions.weakened);
        let named: FxHashSet<_> = named.flat_map(|it| [symbol(it), it.clone()]).collect();
        let all = emitted.iter().copied().chain(module.data.iter().map(|it| &*it.name));
        let exposed = all.filter(|it| {
            named.contains(*it) || mentions.exposes_all && !it.starts_with("__chaski_")
        });
        caveats.exposed =
            exposed.map(str::to_owned).chain(caveats.interrupt_handlers.clone()).collect();
        caveats.exposed.extend(self.evaluated_early);
        caveats.exposed.extend(self.on_demand.into_iter().flat_map(|it| it.symbols(unit, module)));
        caveats.preconditions = std::mem::take(&mut unit.caveats.preconditions);
        unit.caveats = caveats;
    }

    /// What makes a function opaque, as far as its IR tells.
    fn obstacle(
        &self,
        function: &chaski_ir::Function,
        name: &str,
        notes: &Notes,
    ) -> Option<String> {
        let mut kinds = function.blocks.iter().flat_map(|it| &it.instructions).map(|it| &it.kind);
        let is_undefined =
            |value: Value| function.values[value].constant == Some(Constant::Undefined);
        let has_floats = || {
            function.values.iter().any(|it| matches!(it.ty, Ty::Float(_)))
                || self.mentions.has(name, &["float", "double"])
        };
        let in_instructions = kinds.find_map(|kind| match *kind {
            Kind::Unsupported(ref what) => Some(&**what),
            // The passes may take two such results for one.
            Kind::Compute { a, b, .. }
            | Kind::Checked { a, b, .. }
            | Kind::Offset { base: a, index: b, .. }
            | Kind::Select { condition: a, if_true: b, .. }
                if is_undefined(a) || is_undefined(b) =>
            {
                Some("arithmetic on an uninitialised variable")
            }
            Kind::Select { if_false, .. } if is_undefined(if_false) => {
                Some("a choice of an uninitialised variable")
            }
            _ => None,
        });
        let what = match notes.simplified.get(&function.name).copied().or(in_instructions) {
            Some(what) => what,
            None if self.has_loose_floats && has_floats() => {
                "floating-point arithmetic whose rounding is not fixed"
            }
            // clang overlooks the pragma if it comes after the definition.
            None if self.mentions.weakened.contains(name) && function.linkage != Linkage::Weak => {
                "a definition that `#pragma weak` lets another replace"
            }
            None if !self.examined.contains(&function.name) => UNSEEN,
            None => return None,
        };
        Some(what.to_owned())
    }
}

fn switched_off(
    evidence: Evidence,
    unit: &Unit,
    module: &Module,
    notes: &Notes,
    caveats: &Caveats,
    mentions: &Mentions,
) -> BTreeMap<LabelId, String> {
    let function = |label: &LabelId| &unit.functions[unit.labels[*label].function];
    let mut missing = FxHashSet::from_iter(unit.labels.indices());
    for instruction in
        module.functions.iter().flat_map(|it| &it.blocks).flat_map(|it| &it.instructions)
    {
        if let Kind::Label { label, .. } = instruction.kind {
            missing.remove(&label);
        }
    }
    missing.retain(|label| !caveats.opaque.contains_key(&function(label).symbol));
    let mut is_exact = FxHashMap::default();
    let removed = missing.iter().copied().filter(|label| {
        let name = &function(label).name;
        notes.labels.contains(label)
            && *is_exact.entry(name).or_insert_with(|| !mentions.has(name, &[UNREACHABLE]))
    });
    evidence.explain(unit, &missing, &removed.collect())
}
