//! Gates that are no conditions: runs that end badly, and functions that no run calls.

use chaski_exec::{Outcome, Site};
use chaski_ir::{FuncId, Kind, Symbol, Terminator, Ty};
use chaski_model::case::{Form, Object};
use chaski_model::fault::FaultKind;
use chaski_model::objective::{Cause, LabelId};

use super::frontier::Gate;
use super::memory::Root;
use super::progress::{Spot, callees};
use super::remedies::advice;
use super::{Scene, Verdict};
use crate::board::Spoiler;
use crate::flow::direct_callee;

/// Runs may have stopped this many plain jumps before the first block that shows it.
const MAX_JUMPS: usize = 4;

impl Scene<'_> {
    /// Why the runs that fired a label made no test.
    pub(super) fn spoiler(&self, label: LabelId) -> Option<Spoiler> {
        match self.board.witnesses[label].last().map(|it| &it.outcome) {
            Some(&Outcome::Fault(kind, site)) => Some(Spoiler::Fault(kind, site)),
            Some(_) => Some(Spoiler::Unconfirmed),
            None => self.board.spoiled.get(&label).copied(),
        }
    }

    /// Runs that end at one site share a gate, whatever function they spoil.
    pub(super) fn spoiled(&self, function: FuncId, spoiler: Spoiler) -> Gate {
        let spoiler = self.last_on_its_line(spoiler).unwrap_or(spoiler);
        let place = spoiler.site().and_then(|site| self.program.function_at(site));
        Gate::Spoiled(place.unwrap_or(function), spoiler)
    }

    /// Some runs got past the earlier faults of a line, such as the overflow of a huge index.
    fn last_on_its_line(&self, spoiler: Spoiler) -> Option<Spoiler> {
        let Spoiler::Fault(_, own) = spoiler else { return None };
        let place = |site| (self.program.function_at(site), self.program.location(site).line);
        let own = place(own);
        let faults = self.board.standings.faults.keys().filter(|it| place(it.1) == own);
        let last = faults.max_by_key(|it| (it.1, self.is_plain_overrun(it.0, it.1)))?;
        Some(Spoiler::Fault(last.0, last.1))
    }

    /// What ended the runs that got into a block and no further.
    pub(super) fn stop_in(&self, spot @ (id, at): Spot) -> Gate {
        let (function, dominators) = (self.function(id), &self.body(id).dominators);
        let before = |block: &_| {
            dominators.predecessors(*block).iter().copied().find(|it| {
                self.progress.has_reached((id, *it))
                    && matches!(function.blocks[*it].terminator, Terminator::Jump(_))
            })
        };
        let blocks = Vec::from_iter(std::iter::successors(Some(at), before).take(MAX_JUMPS));
        let instructions = || blocks.iter().flat_map(|it| &function.blocks[*it].instructions);
        let called = Vec::from_iter(blocks.iter().flat_map(|it| callees(function, *it)));
        let nearness = |site: Site| {
            let (place, line) = (self.program.function_at(site)?, self.program.location(site).line);
            if place == id && instructions().any(|it| it.position.is_some_and(|it| it.line == line))
            {
                return Some(0);
            }
            let reaches = called.iter().filter_map(|it| self.program.declaration(*it));
            reaches
                .filter_map(|it| {
                    self.catalogue.reach(it).functions.iter().position(|it| *it == place)
                })
                .min()
        };
        let unsupported = self.board.unsupported.keys().map(|site| Spoiler::Unsupported(*site));
        let faults =
            self.board.standings.faults.keys().map(|(kind, site)| Spoiler::Fault(*kind, *site));
        let near = unsupported.chain(faults).filter_map(|it| Some((nearness(it.site()?)?, it)));
        let of_labels = || {
            let mut spoilers = instructions().filter_map(|it| match it.kind {
                Kind::Label { label, .. } => self.board.spoiled.get(&label).copied(),
                _ => None,
            });
            spoilers.find(|it| it.is_on_record())
        };
        let spoiler = near.min().map(|it| it.1).or_else(of_labels);
        spoiler.map_or(Gate::Stop(spot), |it| self.spoiled(id, it))
    }

    pub(super) fn judge_spoiled(&self, id: FuncId, spoiler: Spoiler) -> Verdict {
        let name = self.name(id);
        let line = spoiler.site().map_or(0, |site| self.program.location(site).line);
        match spoiler {
            Spoiler::Unsupported(site) => {
                let what = self.board.unsupported.get(&site).map_or("something", |it| &it.0);
                Verdict::new(Cause::Unsupported, format!("runs stop at line {line}, where chaski cannot model {what}"))
                    .because(format!("a run that meets it in `{name}` ends there, and makes no test"))
                    .remedy(self.stub(id).or_else(|| {
                        Some(advice(format!("Move line {line} into a function of its own, and name that with --stub")))
                    }))
            }
            Spoiler::Fault(kind, site) => self.judge_fault(id, kind, site),
            Spoiler::OutOfSteps => {
                Verdict::new(Cause::Explosion, "every run that got here went on for too long, and was cut off")
                    .because(format!("a run may take at most {} jumps", super::figure(crate::lab::MAX_STEPS)))
                    .remedies(self.more_search(id))
            }
            Spoiler::Rejected => Verdict::new(Cause::ObjectCreation, "every run that got here went on to break a precondition")
                .because("`requires`, `min`, `max` or an assertion that is listed as a precondition rules those runs out"),
            Spoiler::Unstable => Verdict::new(
                Cause::Unsupported,
                "the runs that got here depend on addresses, uninitialised memory or the last bits of a float",
            )
            .because("each took another path when it ran again with those changed")
            .remedy(self.points_to_for_parameters(id))
            .remedies(self.more_search(id)),
            Spoiler::Unconfirmed | Spoiler::Forbidden => {
                Verdict::new(Cause::Unsupported, "the interpreter reached it, but no native run confirmed that")
                    .because("`chaski report` lists the tests that were dropped, and why")
            }
        }
    }

    fn judge_fault(&self, id: FuncId, kind: FaultKind, site: Site) -> Verdict {
        let line = self.program.location(site).line;
        let fault = format!("{} on line {line}, in `{}`", kind.describe(), self.name(id));
        let reproducer = self.board.reproducers.get(&(kind, site)).and_then(|it| it.last());
        let entry = reproducer.and_then(|it| it.case.calls.last()).map(|it| it.function);
        let entry = entry.and_then(|it| self.program.body(it)).unwrap_or(id);
        let (guess, buffer) = self
            .larger_buffer(entry, &self.parameters_at_fault(entry, id, line))
            .filter(|_| self.is_plain_overrun(kind, site))
            .unzip();
        if let Some(verdict) = self.judge_effort(id).filter(|_| buffer.is_none()) {
            return verdict.because(format!("the runs so far end in a fault: {fault}"));
        }
        let reason = format!("every run on the way to it ends in a fault: {fault}");
        let mut verdict = Verdict::new(Cause::ObjectCreation, reason).because(match kind {
            FaultKind::UninitialisedRead => {
                "no sanitizer shows such a read, so no native run can confirm the way to it"
            }
            _ => "either the code has that fault, or it is given objects that no real caller has",
        });
        verdict.evidence.extend(guess);
        let pointee =
            self.points_to_for_parameters(entry).filter(|_| kind == FaultKind::OutOfBounds);
        (verdict.remedy(buffer).remedy(pointee).remedy(self.factories_for_parameters(entry)))
            .remedies(self.more_search(id))
    }

    /// Whether an overrun needs no invented struct or earlier call, which would be likelier reasons.
    pub(super) fn is_plain_overrun(&self, kind: FaultKind, site: Site) -> bool {
        let types = &self.program.unit().types;
        let is_plain = |it: &Object| types.record(it.element).is_none() || it.form == Form::Sized;
        let calls = 1 + self.program.unit().hints.set_up.len();
        let mut reproducers = self.board.reproducers.get(&(kind, site)).into_iter().flatten();
        kind == FaultKind::OutOfBounds
            && reproducers
                .any(|it| it.case.calls.len() <= calls && it.case.objects.iter().all(is_plain))
    }

    /// The pointer parameters of `entry` that a line of `culprit` uses, or that it hands to `culprit`.
    pub(super) fn parameters_at_fault(
        &self,
        entry: FuncId,
        culprit: FuncId,
        line: u32,
    ) -> Vec<usize> {
        let (body, mut positions) = (self.body(entry), Vec::new());
        for (_, instruction) in body.instructions() {
            let is_involved = match instruction.kind {
                _ if entry == culprit => instruction.position.is_some_and(|it| it.line == line),
                Kind::Call { callee, .. } => direct_callee(body.function, callee) == Some(culprit),
                _ => false,
            };
            instruction.kind.for_each_operand(|value| {
                if is_involved
                    && body.function.ty(value) == Ty::Pointer
                    && let Root::Parameter(position) = self.address(body, value).root
                {
                    positions.push(position);
                }
            });
        }
        positions
    }

    pub(super) fn judge_stop(&self, id: FuncId) -> Verdict {
        if let Some(verdict) = self.judge_effort(id) {
            return verdict;
        }
        Verdict::new(Cause::Explosion, "runs get to this line, and none gets past it")
            .because("they end the program, break a precondition or are cut off in what it calls")
            .remedies(self.more_search(id))
    }

    pub(super) fn judge_call(&self, id: FuncId) -> Verdict {
        let (name, declaration) = (self.name(id), self.program.declaration(id));
        let can_enter = declaration.is_some_and(|it| self.program.can_enter(it));
        if !declaration.is_some_and(|it| self.search.reachable.contains(&it)) {
            if self.program.unit().hints.is_closed {
                return Verdict::new(Cause::Environment, format!("`main` never calls `{name}`"))
                    .because("it is not uncoverable, since code outside the unit may call it");
            }
            let reason =
                format!("no entry point calls `{name}`; name it with -f to test it directly");
            return Verdict::new(Cause::Budget, reason)
                .because("no search was made for it")
                .remedy(self.focus(id));
        }
        let users = self.users_of(Symbol::Function(id));
        let own = declaration.and_then(|it| self.search.effort.get(&it));
        let calls_it = |user: &FuncId| {
            let user = self.function(*user);
            user.blocks.indices().any(|at| callees(user, at).any(|it| it == id))
        };
        let is_public = declaration.is_some_and(|it| self.program.shapes().is_public(it));
        if is_public
            && !declaration.is_some_and(|it| self.catalogue.is_entry(it))
            && own.is_none()
            && self.calls_of(id).next().is_none()
            && users.iter().any(|it| *it != id && calls_it(it))
        {
            // Any other way to the calls would have been the gate.
            let reason = format!("the entry points call `{name}` only from uncoverable code");
            return Verdict::new(Cause::Environment, reason)
                .because("it is not uncoverable itself, since code outside the unit may call it")
                .remedy(self.focus(id));
        }
        if self.program.unit().hints.is_closed && name != "main" {
            let reason = format!("`{name}` is called only through a pointer, which no run did");
            return Verdict::new(Cause::ObjectCreation, reason)
                .because("tests may only run `main`");
        }
        if !can_enter {
            let reason = format!("no arguments can be made up for `{name}`, and no run called it");
            return Verdict::new(Cause::ObjectCreation, reason).because(
                "it takes a `va_list`, or a value that is too large or of a type that chaski lacks",
            );
        }
        if !is_public && self.settings.public_only {
            let reason = format!(
                "`{name}` is static and is called only through a pointer, which no run did"
            );
            return Verdict::new(Cause::ObjectCreation, reason)
                .because("under --public-only no test may call it directly")
                .remedy(self.allow_white_box());
        }
        if own.is_some() && self.effort(id).is_some_and(|it| it.is_fair()) && users.is_empty() {
            return Verdict::new(
                Cause::ObjectCreation,
                format!("no input was found with which a test may call `{name}`"),
            )
            .because("every run broke a precondition, or needed an object that tests may not make")
            .remedy(self.allow_white_box())
            .remedy(self.drop_factories_of_parameters(id));
        }
        Verdict::new(
            Cause::Budget,
            format!("the budget ran out before `{name}` had its turn; raise --time"),
        )
        .because(self.shares())
        .remedies(self.more_search(id))
    }
}
