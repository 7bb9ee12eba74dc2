//! Decides why a condition was never met, from what it depends on and what the search made of it.
//!
//! The rules go from limits that no amount of work overcomes to those that more work might.

mod limits;

use chaski_ir::{FuncId, Symbol, Value};
use chaski_model::objective::{Cause, LabelId};

use super::progress::Spot;
use super::signs::{Hardship, Signs};
use super::{Scene, Verdict, figure};
use crate::Engine;
use crate::board::{Attempts, Sight, Spoiler};

/// So many failed attempts show that a branch has been tried, however little they cost.
const FAIR_ATTEMPTS: u32 = 16;

struct Question<'s, 'a> {
    scene: &'s Scene<'a>,
    spot: Spot,
    signs: Signs,
    attempts: Attempts,
    /// There is none for the predicate of a label.
    sight: Option<Sight>,
    /// A run met it from a state that no test may have.
    is_met_by_forbidden_run: bool,
}

impl Scene<'_> {
    /// `labels` would fire if the `conditions` in this block came out otherwise.
    pub(super) fn judge_condition(
        &self,
        spot: Spot,
        conditions: &[Value],
        labels: &[LabelId],
        is_branch: bool,
    ) -> Verdict {
        let ways = if is_branch { self.progress.ways(self.program, spot) } else { Vec::new() };
        let untaken = || ways.iter().map(|it| it.0).filter(|edge| !self.board.is_taken[*edge]);
        let attempts = untaken().filter_map(|edge| self.board.attempts.get(&edge).copied()).sum();
        let passed = ways.iter().map(|it| self.board.sights[it.0].min(Sight::Concrete));
        let sight = untaken().map(|edge| self.board.sights[edge]).chain(passed).max();
        let question = Question {
            scene: self,
            spot,
            signs: self.slice(spot.0, conditions),
            attempts,
            sight,
            is_met_by_forbidden_run: labels
                .iter()
                .any(|it| self.board.spoiled.get(it) == Some(&Spoiler::Forbidden)),
        };
        let mut verdict = (question.unset_errno())
            .or_else(|| question.silent_callback())
            .or_else(|| question.unsupported_source())
            .or_else(|| question.small_buffer())
            .or_else(|| question.hard_arithmetic())
            .or_else(|| question.forbidden_state())
            .or_else(|| question.hardly_tried())
            .or_else(|| question.solver_failure())
            .or_else(|| question.stub_limit())
            .or_else(|| question.counting_loop())
            .or_else(|| question.unchanged_variable())
            .unwrap_or_else(|| question.other());
        verdict.evidence.extend(self.dependencies(&question.signs));
        verdict.evidence.push(describe(attempts, sight));
        verdict.evidence.extend(self.work(spot.0));
        let engines = matches!(verdict.cause, Cause::Solver | Cause::Explosion | Cause::Budget);
        if engines {
            verdict.remedies.splice(..0, self.missing_tools());
        }
        verdict
    }

    /// A verdict, if too little work went into a function to say more.
    pub(super) fn judge_effort(&self, id: FuncId) -> Option<Verdict> {
        let reason = "little work went into it; if the time ran out, raise --time or name its \
            function with -f, and if not, the chosen --engines have nothing more to try";
        let is_fair = self.effort(id).is_some_and(|it| it.is_fair());
        (!is_fair).then(|| {
            Verdict::new(Cause::Budget, reason)
                .because(self.shares())
                .remedies(self.more_search(id))
        })
    }
}

fn times(count: u32) -> String {
    if count == 1 { "once".to_owned() } else { format!("{} times", figure(count)) }
}

fn describe(
    Attempts { contradictions, divergences, defeats }: Attempts,
    sight: Option<Sight>,
) -> String {
    let outcomes = [
        (contradictions, "the path contradicted it"),
        (divergences, "its input took another path"),
        (defeats, "it gave up"),
    ];
    let outcomes = outcomes
        .iter()
        .filter(|it| it.0 > 0)
        .map(|(count, what)| format!("{what} {}", times(*count)));
    match Vec::from_iter(outcomes).join(", ") {
        list if list.is_empty() => match sight {
            Some(Sight::Unseen) => "no run that got here was followed symbolically",
            Some(Sight::Concrete) => {
                "in the runs that were followed symbolically, it was no expression over the inputs"
            }
            Some(Sight::Symbolic) => {
                "it is an expression over the inputs, but the solver's turn never came"
            }
            None => "no run that got here met its predicate",
        }
        .to_owned(),
        list => format!("when the solver was asked for it, {list}"),
    }
}

impl Question<'_, '_> {
    /// The function to stub for what `culprit` does. It cannot be the one that is to be covered.
    fn other_than_own(&self, culprit: FuncId) -> Option<FuncId> {
        (culprit != self.spot.0).then_some(culprit)
    }

    fn hard_arithmetic(&self) -> Option<Verdict> {
        let (work, hardship) = self.signs.hardship()?;
        let has_failed = self.attempts.defeats + self.attempts.divergences > 0;
        let is_opaque = matches!(hardship, Hardship::HostCall(_) | Hardship::Hash(_));
        let is_tried = self.scene.effort(self.spot.0).is_some_and(|it| it.is_fair());
        let is_unseen = self.attempts.total() == 0 && work.loop_line.is_some();
        let is_likely = is_tried
            && (is_opaque && (work.is_direct || self.attempts.total() == 0)
                || work.is_direct && is_unseen);
        (has_failed || is_likely).then(|| self.blame(work.function, hardship, "it depends on"))
    }

    fn blame(&self, culprit: FuncId, hardship: Hardship, lead: &str) -> Verdict {
        let (scene, name) = (self.scene, self.scene.name(culprit));
        let (what, count) = match hardship {
            Hardship::HostCall(callee) => {
                let callee = scene.name(callee);
                (format!("`{callee}` in `{name}`, which the solver cannot see through"), None)
            }
            Hardship::Hash(count) => (
                format!("a hash or checksum in `{name}`"),
                Some((count, "shifts, exclusive ors, look-ups and large factors")),
            ),
            Hardship::NonLinear(count) => (
                format!("non-linear arithmetic in `{name}`"),
                Some((count, "products and quotients of two variables")),
            ),
            Hardship::Floats(count) => (
                format!("floating-point arithmetic in `{name}`"),
                Some((count, "operations on floats")),
            ),
        };
        let mut verdict = Verdict::new(Cause::Solver, format!("{lead} {what}"));
        verdict.evidence.extend(
            count.map(|(count, kinds)| format!("{kinds} in `{name}` that feed it: {count}")),
        );
        verdict
            .remedy(self.other_than_own(culprit).and_then(|it| scene.stub(it)))
            .remedies(scene.more_search(self.spot.0))
    }

    fn hardly_tried(&self) -> Option<Verdict> {
        let is_tried = self.attempts.defeats > 0 || self.attempts.total() >= FAIR_ATTEMPTS;
        let verdict = self.scene.judge_effort(self.spot.0).or_else(|| self.never_its_turn());
        verdict.filter(|_| !is_tried)
    }

    /// The function has had its share, but all of it went elsewhere.
    fn never_its_turn(&self) -> Option<Verdict> {
        let (scene, id) = (self.scene, self.spot.0);
        let is_waiting = self.attempts.total() == 0
            && matches!(self.sight, Some(Sight::Unseen | Sight::Symbolic))
            && scene.settings.engines.contains(&Engine::Concolic)
            && !scene.effort(id).is_some_and(|it| it.is_exhausted);
        let reason = "the budget ran out before the solver was asked for it; raise --time, or name its function with -f";
        is_waiting.then(|| Verdict::new(Cause::Budget, reason).remedies(scene.more_search(id)))
    }

    /// The solver's own failures outweigh the paths that ruled the condition out.
    fn solver_failure(&self) -> Option<Verdict> {
        let (scene, Attempts { contradictions, divergences, defeats }) =
            (self.scene, self.attempts);
        if defeats + divergences == 0 || 4 * (defeats + divergences) < contradictions {
            return None;
        }
        let guards = scene.slice(self.spot.0, &scene.deciders(self.spot, true));
        if let Some((work, hardship)) = guards.hardship() {
            return Some(self.blame(work.function, hardship, "a check before it depends on"));
        }
        let reason = match defeats >= divergences {
            true => "the solver gave up on its condition; raise --time",
            false => {
                "the inputs that the solver found took another path, as the condition depends on what it cannot see"
            }
        };
        let verdict = Verdict::new(Cause::Solver, reason).remedies(scene.more_search(self.spot.0));
        self.signs.carrying_loop().is_none().then_some(verdict)
    }

    fn counting_loop(&self) -> Option<Verdict> {
        let scene = self.scene;
        let (work, line) = self.signs.carrying_loop()?;
        let name = scene.name(work.function);
        let source = match work.is_recursive {
            true => format!("`{name}` adds up as it calls itself on line {line}"),
            false => format!("the loop on line {line} of `{name}` carries from round to round"),
        };
        let reason =
            format!("it depends on what {source}, and no path that was tried gave that value");
        let verdict = Verdict::new(Cause::Explosion, reason)
            .because("each choice in each round multiplies the paths, and the solver is asked about one at a time")
            .remedy(self.other_than_own(work.function).and_then(|it| scene.stub(it)));
        let is_exhausted = scene.effort(self.spot.0).is_some_and(|it| it.is_exhausted);
        (!is_exhausted).then(|| verdict.remedies(scene.more_search(self.spot.0)))
    }

    fn other(&self) -> Verdict {
        let (scene, signs, id) = (self.scene, &self.signs, self.spot.0);
        let is_unasked = self.attempts.total() == 0;
        let is_near =
            |caller| caller == id || scene.users_of(Symbol::Function(caller)).contains(&id);
        if let Some(&(stub, caller)) = signs.stubs.iter().find(|it| is_unasked && is_near(it.1)) {
            let reason = format!(
                "it depends on the stub of `{}`, whose answers never met it",
                scene.name(stub)
            );
            return Verdict::new(Cause::Environment, reason)
                .because("a stub gives a result and fills in what it is pointed to, but changes nothing else")
                .remedy(scene.link(stub))
                .remedy(self.other_than_own(caller).and_then(|it| scene.stub(it)))
                .remedy(scene.own_stub(stub, "does what the real one does"));
        }
        if scene.effort(id).is_some_and(|it| it.is_exhausted) {
            let reason = "no path that was explored allows it, and none is left; it may be dead code, but that is not proved";
            return Verdict::new(Cause::Solver, reason);
        }
        let state = signs
            .fields
            .first()
            .map(|it| scene.spell(it))
            .or(signs.statics.first().map(|it| scene.spell_static(*it)));
        // The queries for what a library function returns are aimed at its own branches.
        let state = state.filter(|_| signs.library_calls.is_empty());
        let untyped = scene.points_to(signs.parameters.iter().copied());
        let verdict = match (is_unasked, state) {
            (false, _) => Verdict::new(
                Cause::Explosion,
                "every path to it that was tried contradicts it; it may be dead code, or need a path that was not tried",
            ),
            (true, Some(state)) => {
                let reason = format!(
                    "it depends on {state}, which no input was seen to decide; it may need another shape of input or sequence of calls"
                );
                Verdict::new(Cause::ObjectCreation, reason)
                    .remedy(untyped)
                    .remedy(signs.fields.iter().find_map(|it| scene.factories(it.owner)))
            }
            (true, None) if signs.has_register || signs.callback_caller == Some(id) => {
                Verdict::new(
                    Cause::Environment,
                    "it depends on a register or a callback, whose answers never met it",
                )
            }
            (true, None) => Verdict::new(
                Cause::Explosion,
                "no run got here with the values that it asks for; they may be impossible, or need a path that was not tried",
            ),
        };
        verdict.remedies(scene.more_search(id))
    }
}
