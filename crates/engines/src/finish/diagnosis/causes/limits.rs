//! The causes that lie in what a test can be: what stubs do, what is modelled, and which objects and
//! state a test may make.

use chaski_ir::{DataId, Symbol};

use chaski_model::objective::Cause;

use super::{Question, Verdict};
use crate::board::Spoiler;

impl Question<'_, '_> {
    pub(super) fn unset_errno(&self) -> Option<Verdict> {
        let scene = self.scene;
        let reader = *self.signs.errno_readers.first()?;
        // Whoever has called the stub may leave it to a helper to read `errno`.
        let stub = [reader, self.spot.0].into_iter().find_map(|it| scene.stub_before(it))?;
        let reason =
            format!("it depends on `errno`, which the stub of `{}` never sets", scene.name(stub));
        let verdict = Verdict::new(Cause::Environment, reason)
            .remedy(scene.link(stub))
            .remedy(self.other_than_own(reader).and_then(|it| scene.stub(it)));
        (self.attempts.total() == 0).then(|| verdict.remedy(scene.own_stub(stub, "sets `errno`")))
    }

    /// Only some runs get through what computes it, and the others stop at something unsupported.
    pub(super) fn unsupported_source(&self) -> Option<Verdict> {
        let (scene, id) = (self.scene, self.spot.0);
        let own_line = scene.function(id).blocks[self.spot.1].position?.line;
        let (place, site) = scene.board.unsupported.keys().find_map(|&site| {
            let place = scene.program.function_at(site)?;
            let is_source = match place == id {
                true => {
                    !self.signs.library_calls.is_empty()
                        && scene.program.location(site).line <= own_line
                }
                false => self.signs.work.iter().any(|it| it.function == place),
            };
            is_source.then_some((place, site))
        })?;
        (self.attempts.total() == 0).then(|| scene.judge_spoiled(place, Spoiler::Unsupported(site)))
    }

    /// What only a callback changes stays as it is, since a stub calls nothing.
    pub(super) fn silent_callback(&self) -> Option<Verdict> {
        let scene = self.scene;
        let writers =
            Vec::from_iter(self.signs.statics.iter().flat_map(|it| scene.writers_of(*it)));
        // A handler may have been registered far from the condition.
        let is_unasked = self.attempts.total() == 0;
        let registrars = writers.iter().filter(|_| is_unasked);
        let registrars = registrars.flat_map(|it| scene.users_of(Symbol::Function(*it)));
        let mut callers = self
            .signs
            .stubs
            .iter()
            .map(|it| it.1)
            .chain(self.signs.work.iter().map(|it| it.function))
            .chain(registrars.copied());
        let (caller, stub, callback) = callers.find_map(|caller| {
            let mut handed = scene.callbacks_given_to_stubs(caller);
            let (stub, callback) = handed.find(|(stub, callback)| {
                writers.contains(callback) || self.signs.stubs.contains(&(*stub, caller))
            })?;
            Some((caller, stub, callback))
        })?;
        let mut readers = self.signs.readers.iter();
        let reader = readers.find(|it| scene.writers_of(it.0).contains(&callback)).map(|it| it.1);
        let culprit = self.other_than_own(reader.unwrap_or(caller));
        let (name, callback) = (scene.name(stub), scene.name(callback));
        let reason =
            format!("it depends on what `{callback}` does, which the stub of `{name}` never calls");
        let verdict = Verdict::new(Cause::Environment, reason)
            .remedy(scene.link(stub))
            .remedy(culprit.and_then(|it| scene.stub(it)));
        Some(verdict.remedy(scene.own_stub(stub, &format!("calls `{callback}`"))))
    }

    /// The code sets a shared variable, calls a stub, and expects that to have changed it.
    pub(super) fn unchanged_variable(&self) -> Option<Verdict> {
        let (scene, signs) = (self.scene, &self.signs);
        if self.attempts.total() > 0 || !signs.parameters.is_empty() {
            return None;
        }
        let (data, reader, stub) = signs.readers.iter().find_map(|&(data, reader)| {
            let is_shared = !scene.program.unit().globals[scene.global(data)?].is_static;
            let setter =
                scene.writers_of(data).into_iter().find(|it| [reader, self.spot.0].contains(it));
            Some((data, reader, scene.stub_before(setter.filter(|_| is_shared)?)?))
        })?;
        let (variable, name) = (scene.spell_static(data), scene.name(stub));
        let reason = format!("it depends on {variable}, which the stub of `{name}` never sets");
        let verdict = Verdict::new(Cause::Environment, reason)
            .remedy(scene.link(stub))
            .remedy(self.other_than_own(reader).and_then(|it| scene.stub(it)));
        Some(verdict.remedy(scene.own_stub(stub, &format!("sets {variable}"))))
    }

    /// A loop waits for more answers than a stub has.
    pub(super) fn stub_limit(&self) -> Option<Verdict> {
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

    /// Runs that would meet it overrun a buffer first, whose size is a guess.
    pub(super) fn small_buffer(&self) -> Option<Verdict> {
        let (scene, id) = (self.scene, self.spot.0);
        let own_line = scene.function(id).blocks[self.spot.1].position?.line;
        let read = self.signs.parameters.iter().filter(|it| it.0 == id).map(|it| it.1);
        let (guess, _) = scene.larger_buffer(id, &Vec::from_iter(read))?;
        let (line, remedy) = scene.board.reproducers.keys().find_map(|&(kind, site)| {
            let (place, line) =
                (scene.program.function_at(site)?, scene.program.location(site).line);
            (scene.is_plain_overrun(kind, site) && (place != id || line <= own_line))
                .then_some(())?;
            Some((line, scene.larger_buffer(id, &scene.parameters_at_fault(id, place, line))?.1))
        })?;
        let reason = format!("runs overrun a buffer on line {line} first, and its size is a guess");
        Some(Verdict::new(Cause::ObjectCreation, reason).because(guess).remedy(Some(remedy)))
    }

    /// The state that it reads can come only from calls, and none that were tried made it.
    pub(super) fn forbidden_state(&self) -> Option<Verdict> {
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
        Some(
            verdict.remedy(scene.move_to_file_scope(data)).remedies(scene.more_search(self.spot.0)),
        )
    }
}
