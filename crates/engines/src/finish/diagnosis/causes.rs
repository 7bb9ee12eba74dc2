//! Decides why a condition was never met, from what it depends on and what the search made of it.
//!
//! The rules go from limits that no amount of work overcomes to those that more work might.

use chaski_ir::{DataId, FuncId, Symbol, Value};
use chaski_model::fault::FaultKind;
use chaski_model::objective::{Cause, LabelId};

use super::progress::Spot;
use super::signs::{Hardship, Signs};
use super::{Scene, Verdict, figure};
use crate::board::{Attempts, Spoiler};

/// So many failed attempts show that a branch has been tried, however little they cost.
const FAIR_ATTEMPTS: u32 = 16;

struct Question<'s, 'a> {
    scene: &'s Scene<'a>,
    spot: Spot,
    signs: Signs,
    attempts: Attempts,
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
        attempts: Attempts,
    ) -> Verdict {
        let question = Question {
            scene: self,
            spot,
            signs: self.slice(spot.0, conditions),
            attempts,
            is_met_by_forbidden_run: labels
                .iter()
                .any(|it| self.board.spoiled.get(it) == Some(&Spoiler::Forbidden)),
        };
        let mut verdict = (question.unset_errno())
            .or_else(|| question.silent_callback())
            .or_else(|| question.small_buffer())
            .or_else(|| question.hard_arithmetic())
            .or_else(|| question.forbidden_state())
            .or_else(|| question.hardly_tried())
            .or_else(|| question.solver_failure())
            .or_else(|| question.stub_limit())
            .or_else(|| question.counting_loop())
            .unwrap_or_else(|| question.other());
        verdict.evidence.extend(self.dependencies(&question.signs));
        verdict.evidence.push(describe(attempts));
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

fn describe(Attempts { contradictions, divergences, defeats }: Attempts) -> String {
    let outcomes = [
        (contradictions, "the path contradicted it"),
        (divergences, "its input took another path"),
        (defeats, "it gave up"),
    ];
    let outcomes = outcomes
        .iter()
        .filter(|it| it.0 > 0)
        .map(|(count, what)| format!("{what} ({})", figure(*count)));
    match Vec::from_iter(outcomes).join(", ") {
        list if list.is_empty() => {
            "no query to the solver was aimed at this very branch".to_owned()
        }
        list => format!("when the solver was asked for it, {list}"),
    }
}

impl Question<'_, '_> {
    /// The function to stub for what `culprit` does. It cannot be the one that is to be covered.
    fn other_than_own(&self, culprit: FuncId) -> Option<FuncId> {
        (culprit != self.spot.0).then_some(culprit)
    }

    fn unset_errno(&self) -> Option<Verdict> {
        let scene = self.scene;
        let (reader, stub) = self
            .signs
            .errno_readers
            .iter()
            .find_map(|reader| Some((*reader, scene.stub_before(*reader)?)))?;
        let reason =
            format!("it depends on `errno`, which the stub of `{}` never sets", scene.name(stub));
        let verdict = Verdict::new(Cause::Environment, reason)
            .remedy(scene.link(stub))
            .remedy(self.other_than_own(reader).and_then(|it| scene.stub(it)));
        (self.attempts.total() == 0)
            .then(|| verdict.remedy(Some(scene.own_stub(stub, "sets `errno`"))))
    }

    /// What only a callback changes stays as it is, since a stub calls nothing.
    fn silent_callback(&self) -> Option<Verdict> {
        let scene = self.scene;
        let writers =
            Vec::from_iter(self.signs.statics.iter().flat_map(|it| scene.writers_of(*it)));
        let mut callers = self
            .signs
            .stubs
            .iter()
            .map(|it| it.1)
            .chain(self.signs.work.iter().map(|it| it.function));
        let (caller, stub, callback) = callers.find_map(|caller| {
            let mut handed = scene.callbacks_given_to_stubs(caller);
            let (stub, callback) = handed.find(|(stub, callback)| {
                writers.contains(callback) || self.signs.stubs.contains(&(*stub, caller))
            })?;
            Some((caller, stub, callback))
        })?;
        let (name, callback) = (scene.name(stub), scene.name(callback));
        let reason =
            format!("it depends on what `{callback}` does, which the stub of `{name}` never calls");
        let verdict = Verdict::new(Cause::Environment, reason)
            .remedy(scene.link(stub))
            .remedy(self.other_than_own(caller).and_then(|it| scene.stub(it)));
        Some(verdict.remedy(Some(scene.own_stub(stub, &format!("calls `{callback}`")))))
    }

    /// Runs that would meet it overrun a buffer first, whose size is a guess.
    fn small_buffer(&self) -> Option<Verdict> {
        let (scene, id) = (self.scene, self.spot.0);
        let own_line = scene.function(id).blocks[self.spot.1].position?.line;
        let line = scene.board.reproducers.iter().find_map(|(&(kind, site), witnesses)| {
            let (place, line) =
                (scene.program.function_at(site)?, scene.program.location(site).line);
            let is_before = match place == id {
                true => line <= own_line,
                false => {
                    scene.program.body(witnesses.last()?.case.calls.last()?.function) == Some(id)
                }
            };
            (kind == FaultKind::OutOfBounds && is_before).then_some(line)
        })?;
        let positions =
            Vec::from_iter(self.signs.parameters.iter().filter(|it| it.0 == id).map(|it| it.1));
        let (guess, remedy) = scene.larger_buffer(id, Some(&positions))?;
        let reason = format!("runs overrun a buffer on line {line} first, and its size is a guess");
        Some(Verdict::new(Cause::ObjectCreation, reason).because(guess).remedy(Some(remedy)))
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

    /// The state that it reads can come only from calls, and none that were tried made it.
    fn forbidden_state(&self) -> Option<Verdict> {
        let (scene, signs) = (self.scene, &self.signs);
        let shapes = scene.program.shapes();
        let is_tried = scene.effort(self.spot.0).is_some_and(|it| it.is_fair());
        if !(is_tried || self.is_met_by_forbidden_run) {
            return None;
        }
        let by_calls = |what: String| {
            Verdict::new(
                Cause::ObjectCreation,
                format!("it depends on {what}, and no sequence of calls brought that about"),
            )
            .because("a test makes at most 12 calls")
        };
        if let Some((field, remedy)) =
            signs.fields.iter().find_map(|it| Some((it, scene.drop_factories(it.owner)?)))
        {
            let verdict =
                by_calls(scene.spell(field)).because("its `factories` forbid tests to fill it in");
            return Some(verdict.remedy(Some(remedy)).remedies(scene.more_search(self.spot.0)));
        }
        let field =
            signs.fields.iter().find(|it| shapes.is_private(it.owner)).map(|it| scene.spell(it));
        let is_hidden = |data: &&DataId| {
            scene.global(**data).is_some_and(|it| scene.program.unit().globals[it].is_static)
        };
        let variable = || signs.statics.iter().find(is_hidden).map(|it| scene.spell_static(*it));
        let arguments = || self.is_met_by_forbidden_run.then(|| "private state".to_owned());
        if let Some(what) =
            field.or_else(variable).or_else(arguments).filter(|_| scene.settings.public_only)
        {
            let verdict = by_calls(what).because("under --public-only no test may set it");
            return Some(
                verdict.remedy(scene.allow_white_box()).remedies(scene.more_search(self.spot.0)),
            );
        }
        let is_out_of_reach =
            |data: &&DataId| !scene.global(**data).is_some_and(|it| scene.program.can_set(it));
        let data =
            *signs.statics.iter().find(is_out_of_reach).filter(|_| self.attempts.total() == 0)?;
        let keeper = scene.users_of(Symbol::Data(data)).iter().copied().find(|user| {
            *user != self.spot.0
                && (signs.work.iter().any(|it| it.function == *user)
                    || scene.users_of(Symbol::Function(*user)).contains(&self.spot.0))
        });
        let verdict = by_calls(scene.spell_static(data))
            .because("no test can set it, since it is local to a function or larger than 16 KiB")
            .remedy(scene.set_up(data))
            .remedy(keeper.and_then(|it| scene.stub(it)));
        Some(verdict.remedies(scene.more_search(self.spot.0)))
    }

    fn hardly_tried(&self) -> Option<Verdict> {
        let is_tried = self.attempts.defeats > 0 || self.attempts.total() >= FAIR_ATTEMPTS;
        self.scene.judge_effort(self.spot.0).filter(|_| !is_tried)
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

    /// A loop waits for more answers than a stub has.
    fn stub_limit(&self) -> Option<Verdict> {
        let scene = self.scene;
        let (work, _) = self.signs.carrying_loop()?;
        let stub = self.signs.stubs.iter().find(|it| it.1 == work.function)?.0;
        let reason = format!(
            "it depends on many calls of the stub of `{}` in a loop of `{}`",
            scene.name(stub),
            scene.name(work.function)
        );
        let verdict = Verdict::new(Cause::Environment, reason)
            .because("a stub has at most 64 distinct answers, and a test ends at its 1,000th call")
            .remedy(self.other_than_own(work.function).and_then(|it| scene.stub(it)))
            .remedy(scene.link(stub))
            .remedies(scene.more_search(self.spot.0));
        (self.attempts.total() == 0).then_some(verdict)
    }

    fn counting_loop(&self) -> Option<Verdict> {
        let scene = self.scene;
        let (work, line) = self.signs.carrying_loop()?;
        let name = scene.name(work.function);
        let reason = format!(
            "it depends on what the loop on line {line} of `{name}` carries from round to round, and no path that was tried gave that value"
        );
        let verdict = Verdict::new(Cause::Explosion, reason)
            .because("each choice in each round multiplies the paths, and the solver is asked about one at a time")
            .remedy(self.other_than_own(work.function).and_then(|it| scene.stub(it)));
        let is_exhausted = scene.effort(self.spot.0).is_some_and(|it| it.is_exhausted);
        (!is_exhausted).then(|| verdict.remedies(scene.more_search(self.spot.0)))
    }

    fn other(&self) -> Verdict {
        let (scene, signs, id) = (self.scene, &self.signs, self.spot.0);
        let is_unasked = self.attempts.total() == 0;
        if let Some(&(stub, caller)) = signs.stubs.first().filter(|_| is_unasked) {
            let reason = format!(
                "it depends on the stub of `{}`, whose answers never met it",
                scene.name(stub)
            );
            return Verdict::new(Cause::Environment, reason)
                .because("a stub gives a result and fills in what it is pointed to, but changes nothing else")
                .remedy(scene.link(stub))
                .remedy(self.other_than_own(caller).and_then(|it| scene.stub(it)))
                .remedy(Some(scene.own_stub(stub, "does what the real one does")));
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
        let untyped = scene.points_to(signs);
        let verdict = match (is_unasked, state) {
            (false, _) => Verdict::new(
                Cause::Explosion,
                "every path to it that was tried contradicts it; it may be dead code, or need a path that was not tried",
            ),
            (true, Some(state)) => {
                let reason = format!(
                    "it depends on {state}, which no input decided in any run; it may need another shape of input or sequence of calls"
                );
                Verdict::new(Cause::ObjectCreation, reason)
                    .remedy(untyped)
                    .remedy(signs.fields.iter().find_map(|it| scene.factories(it.owner)))
            }
            (true, None) if signs.has_register || signs.has_callback => Verdict::new(
                Cause::Environment,
                "it depends on a register or a callback, whose answers never met it",
            ),
            (true, None) => Verdict::new(
                Cause::Explosion,
                "no run got here with the values that it asks for; they may be impossible, or need a path that was not tried",
            ),
        };
        verdict.remedies(scene.more_search(id))
    }
}
