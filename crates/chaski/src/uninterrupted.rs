//! Confirming in spite of Ctrl-C.

use chaski_model::test::{Confirm, Test, Verdict};

use crate::Options;

/// Ctrl-C at a terminal also kills a compiler that is running just then. What has been found is
/// still wanted, so a confirmation that it cuts short is begun again.
pub(crate) struct Uninterrupted<'a, C> {
    pub inner: &'a mut C,
    pub options: &'a Options,
}

impl<C: Confirm> Confirm for Uninterrupted<'_, C> {
    type Error = C::Error;

    fn confirm(&mut self, tests: &[Test]) -> Result<Vec<Verdict>, C::Error> {
        let was_cancelled = self.options.is_cancelled();
        match self.inner.confirm(tests) {
            Err(_) if !was_cancelled && self.options.is_cancelled() => self.inner.confirm(tests),
            outcome => outcome,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering;

    use super::*;

    /// Fails once, perhaps because of an interrupt.
    struct Flaky<'a> {
        interrupts: Option<&'a Options>,
        has_failed: bool,
    }

    impl Confirm for Flaky<'_> {
        type Error = ();

        fn confirm(&mut self, _: &[Test]) -> Result<Vec<Verdict>, ()> {
            if let Some(options) = self.interrupts {
                options.cancel.store(true, Ordering::Relaxed);
            }
            if std::mem::replace(&mut self.has_failed, true) { Ok(Vec::new()) } else { Err(()) }
        }
    }

    #[test]
    fn only_a_confirmation_that_an_interrupt_cut_short_is_repeated() {
        let options = &Options::new(["a.c"]);
        let outcomes = [None, Some(options), Some(options)].map(|interrupts| {
            let inner = &mut Flaky { interrupts, has_failed: false };
            Uninterrupted { inner, options }.confirm(&[]).is_ok()
        });
        assert_eq!(outcomes, [false, true, false]);
    }
}
