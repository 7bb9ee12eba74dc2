//! Asks the LP library for multipliers. Nothing that it says is believed without a certificate.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use microlp::{ComparisonOp, Error, OptimizationDirection, Problem, SolveOptions};

use super::certificate::lower_bound;
use super::form::Form;
use super::system::System;

/// A bound beyond this counts as none: next to it, a difference of 1 would pass for round-off.
const FAR: i128 = 1 << 40;
/// The library takes larger constants for infinite.
const MAX_CONSTANT: i128 = 1 << 51;
/// A thousand times what a problem of the largest size takes. Only a hang gets this far.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) enum Outcome {
    /// Certainly no solution.
    Refuted,
    /// A certain lower bound, if it is better than the known one, and roughly where it is reached.
    Least(Option<i128>, Vec<f64>),
    Unbounded,
    Failed,
}

pub(super) struct Program<'a> {
    system: &'a System,
    inequalities: Vec<Form>,
    /// In microseconds, as estimated from the sizes and the pivots.
    pub work: u64,
}

struct Optimum {
    point: Vec<f64>,
    multipliers: Vec<f64>,
}

impl<'a> Program<'a> {
    pub fn new(system: &'a System) -> Self {
        let mut inequalities = system.inequalities();
        inequalities.retain(|form| form.constant.abs() < MAX_CONSTANT);
        Self { system, inequalities, work: 0 }
    }

    pub fn minimise(&mut self, objective: &Form, known: i128) -> Outcome {
        match self.solve(objective, false) {
            Ok(Optimum { point, multipliers }) => {
                let is_promising = objective.estimate(&point) > known as f64;
                let bound = is_promising.then(|| self.certify(objective, &multipliers)).flatten();
                Outcome::Least(bound.filter(|&bound| bound > known), point)
            }
            Err(Some(Error::Unbounded)) => Outcome::Unbounded,
            Err(Some(Error::Infeasible)) if self.is_refuted() => Outcome::Refuted,
            Err(_) => Outcome::Failed,
        }
    }

    /// The multipliers of the least violation are a Farkas certificate.
    fn is_refuted(&mut self) -> bool {
        let zero = Form::default();
        self.solve(&zero, true).is_ok_and(|optimum| {
            self.certify(&zero, &optimum.multipliers).is_some_and(|bound| bound > 0)
        })
    }

    fn certify(&mut self, objective: &Form, multipliers: &[f64]) -> Option<i128> {
        self.work += 5 + 2 * multipliers.iter().filter(|&&y| y > 0.0).count() as u64;
        lower_bound(objective, &self.inequalities, multipliers, &self.system.boxes)
    }

    /// If `is_elastic`, all inequalities may fall short by one amount, which is to be minimised.
    fn solve(&mut self, objective: &Form, is_elastic: bool) -> Result<Optimum, Option<Error>> {
        let boxes = &self.system.boxes;
        let mut problem = Problem::new(OptimizationDirection::Minimize);
        let mut variables = vec![None; boxes.len()];
        let mut size = 0;
        let costs = objective.terms.iter().map(|&(column, cost)| (column, cost as f64));
        let others = self.inequalities.iter().flat_map(|form| &form.terms).map(|it| (it.0, 0.0));
        for (column, cost) in costs.chain(others) {
            let (low, high) = boxes[column];
            let low = if low < -FAR { f64::NEG_INFINITY } else { low as f64 };
            let high = if high > FAR { f64::INFINITY } else { high as f64 };
            variables[column].get_or_insert_with(|| problem.add_var(cost, (low, high)));
            size += 1;
        }
        let shortfall = is_elastic.then(|| (problem.add_var(1.0, (0.0, f64::INFINITY)), 1.0));
        for Form { terms, constant } in &self.inequalities {
            let terms = terms.iter().filter_map(|&(at, n)| Some((variables[at]?, n as f64)));
            problem.add_constraint(terms.chain(shortfall), ComparisonOp::Ge, -constant as f64);
        }

        let mut options = SolveOptions::default();
        (options.time_limit, options.presolve) = (Some(PATIENCE), false);
        let outcome = catch_unwind(AssertUnwindSafe(|| problem.solve_with(options)));
        let pivots = match &outcome {
            Ok(Ok(outcome)) => outcome.stats().lp_iterations,
            _ => self.inequalities.len() as u64,
        };
        self.work += 15 + size + pivots * (2 + size / 32);
        let solution = outcome.map_err(|_| None)??.into_solution().map_err(|_| None)?;
        let value = |(variable, &(low, _)): (&Option<_>, &(i128, i128))| {
            variable.map_or(low as f64, |variable| solution.var_value(variable))
        };
        Ok(Optimum {
            point: variables.iter().zip(boxes).map(value).collect(),
            multipliers: solution.duals().ok_or(None)?.to_vec(),
        })
    }
}
