//! Linear envelopes of what is not linear: products, comparisons and choices.

use super::form::{Form, Range, times};
use super::reading::{Number, Reading};
use super::translate::Translation;
use super::{Purpose, Target};
use crate::tape::Slot;

impl Number {
    pub fn product_range(&self, other: &Self) -> Option<Range> {
        let ((a, b), (c, d)) = (self.range, other.range);
        let corners = [times(a, c)?, times(a, d)?, times(b, c)?, times(b, d)?];
        let (low, high) = (corners.into_iter().min()?, corners.into_iter().max()?);
        Some((if self.form == other.form { low.max(0) } else { low }, high))
    }
}

impl Translation<'_> {
    /// McCormick's envelope, which is exact if a factor is at one of its bounds.
    pub fn product(&mut self, x: &Number, y: &Number) -> Option<Form> {
        let (x, y) = if x.form <= y.form { (x, y) } else { (y, x) };
        if let Some(factor) = x.form.as_constant() {
            return y.form.scaled(factor);
        }
        let key = (x.form.clone(), y.form.clone());
        if let Some(known) = self.products.get(&key) {
            return Some(known.clone());
        }
        let product = self.system.unknown(x.product_range(y)?);
        self.products.insert(key, product.clone());

        // Each says that `sign * (x - i) * (y - j)` is not negative.
        let ((a, b), (c, d)) = (x.range, y.range);
        let mut planes = vec![(1, a, c), (1, b, d), (-1, a, d), (-1, b, c)];
        if x.form == y.form {
            // No integer lies between two neighbours.
            planes.extend([(a + b) >> 1, -1, 0].map(|i| (1, i, i + 1)));
        }
        for (sign, i, j) in planes {
            let plane = || product.add(-j, &x.form)?.add(-i, &y.form)?.shifted(times(i, j)?);
            if let Some(plane) = plane().and_then(|plane| plane.scaled(sign)) {
                self.system.require_nonnegative(&plane);
            }
        }
        Some(product)
    }

    /// The truth of `a + gap <= b`.
    pub fn order(
        &mut self,
        slot: Slot,
        reading: Reading,
        a: Slot,
        b: Slot,
        gap: i128,
    ) -> Option<Form> {
        let difference = self.difference(reading, b, a)?;
        let truth = self.unknown(slot);
        self.at_least_if(&truth, &difference, gap)?;
        self.at_most_if(&truth.negation()?, &difference, gap - 1)?;
        Some(truth)
    }

    pub fn equality(&mut self, slot: Slot, is_equal: bool, a: Slot, b: Slot) -> Option<Form> {
        let difference = self.difference(self.natural(&[a, b]), a, b)?;
        let truth = self.unknown(slot);
        let same = if is_equal { truth.clone() } else { truth.negation()? };
        self.at_least_if(&same, &difference, 0)?;
        self.at_most_if(&same, &difference, 0)?;
        if difference.range.0 >= 0 {
            self.at_least_if(&same.negation()?, &difference, 1)?;
        } else if difference.range.1 <= 0 {
            self.at_most_if(&same.negation()?, &difference, -1)?;
        } else if same.as_constant() == Some(0) {
            self.targets.push(Target { purpose: Purpose::Nonzero, number: difference });
        }
        Some(truth)
    }

    /// `b + condition * (a - b)`, between the mixtures of the two arms' bounds.
    pub fn choice(&mut self, slot: Slot, condition: Slot, a: Slot, b: Slot) -> Option<Form> {
        let truth = self.read(condition, Reading::Unsigned)?;
        let (then, otherwise) = (self.forms[a].as_ref()?, self.forms[b].as_ref()?);
        if let Some(holds) = truth.form.as_constant() {
            return Some(if holds == 1 { then } else { otherwise }.clone());
        }
        if let Some(step) = then.add(-1, otherwise)?.as_constant() {
            return otherwise.add(step, &truth.form);
        }
        let reading = self.natural(&[slot, a, b]);
        let (x, y) = (self.read(a, reading)?, self.read(b, reading)?);
        let difference = self.difference(reading, a, b)?;
        let result = y.form.add(1, &self.product(&truth, &difference)?)?;
        let above = result.add(y.range.0 - x.range.0, &truth.form)?;
        self.system.require(&above, (y.range.0, i128::MAX));
        let below = result.add(y.range.1 - x.range.1, &truth.form)?;
        self.system.require(&below, (i128::MIN, y.range.1));
        self.equate(result.clone(), self.steps[slot].width, reading, result.clone())?;
        Some(result)
    }

    fn difference(&mut self, reading: Reading, a: Slot, b: Slot) -> Option<Number> {
        let (a, b) = (self.read(a, reading)?, self.read(b, reading)?);
        self.number(a.form.add(-1, &b.form)?, (a.range.0 - b.range.1, a.range.1 - b.range.0))
    }

    /// Where `truth` is 0, the bound falls back to the number's own.
    fn at_least_if(&mut self, truth: &Form, number: &Number, bound: i128) -> Option<()> {
        let least = number.range.0;
        if least < bound && truth.as_constant() != Some(0) {
            self.system.require(&number.form.add(least - bound, truth)?, (least, i128::MAX));
        }
        Some(())
    }

    fn at_most_if(&mut self, truth: &Form, number: &Number, bound: i128) -> Option<()> {
        let (low, high) = number.range;
        self.at_least_if(
            truth,
            &Number { form: number.form.scaled(-1)?, range: (-high, -low) },
            -bound,
        )
    }
}
