//! Verdicts on random systems, held against z3, brute force and planted solutions.
//! `CHASKI_SOLVER_SYSTEMS` sets how many systems each test takes.

use std::collections::BTreeMap;
use std::ops::Range;

use chaski_model::scalar::mask;
use fastrand::Rng;

use super::ask;
use super::systems::{Family, System};
use crate::propagate::Propagate;
use crate::smt::Smt;
use crate::tape::Tape;
use crate::tests::z3;
use crate::{Answer, ranges};

const INTEGERS: [Family; 3] = [Family::Operators, Family::Sums, Family::Products];

fn seeds(usual: u64) -> Range<u64> {
    0..std::env::var("CHASKI_SOLVER_SYSTEMS").map_or(usual, |count| count.parse().unwrap())
}

fn tape_of(system: &System) -> Tape {
    let mut tape = Tape::default();
    system.conditions.iter().for_each(|&condition| tape.push(&system.bench.terms, condition));
    tape
}

/// Floats and wide products take z3 long, so they are the fewest.
fn mixture(seed: u64) -> (Family, &'static [u8]) {
    match seed % 100 {
        0 if seed.is_multiple_of(200) => (Family::Floats, &[32, 32]),
        0 | 1 => (Family::Products, &[16, 8]),
        2..4 => (Family::Operators, &[32, 64, 8]),
        4..8 => (Family::Sums, &[32, 32, 64]),
        8..16 => (Family::Sums, &[16, 16, 8]),
        16..24 => (Family::Operators, &[8, 16, 8]),
        24..40 => (Family::Products, &[4, 4, 3]),
        40..60 => (Family::Sums, &[6, 6, 6, 4]),
        _ => (Family::Operators, &[5, 7, 5, 1]),
    }
}

#[test]
fn verdicts_agree_with_z3() {
    let mut smt = Smt::new(&z3());
    let (mut table, mut totals) = (BTreeMap::<_, [u64; 4]>::new(), [0; 4]);
    for seed in seeds(1000) {
        let (family, widths) = mixture(seed);
        let System { mut bench, conditions, .. } =
            System::new(family, widths, &mut Rng::with_seed(seed));
        let ours = ask(&mut Propagate::before(()), &mut bench, &conditions).0;
        let column = match (ours, ask(&mut smt, &mut bench, &conditions).0) {
            (Answer::Sat(_), Answer::Sat(_)) => 0,
            (Answer::Unsat, Answer::Unsat) => 1,
            (Answer::Unknown, _) => 2,
            (_, Answer::Unknown) => 3,
            (ours, theirs) => panic!("seed {seed}: {ours:?}, but z3 says {theirs:?}"),
        };
        table.entry((family, widths)).or_default()[column] += 1;
        totals[column] += 1;
    }
    println!("[both sat, both unsat, open for propagation, open for z3 only]");
    table.iter().for_each(|((family, widths), row)| println!("{row:?} {family:?} {widths:?}"));
    println!("{totals:?} in all, and no disagreement");
    let [sat, unsat, open, _] = totals;
    assert!(sat.min(unsat) > (sat + unsat) / 5 && open < (sat + unsat) / 20, "{totals:?}");
}

#[test]
fn small_systems_are_all_decided_as_by_brute_force() {
    let mut verdicts = [0; 2];
    for seed in seeds(3000) {
        let widths = [&[3, 3, 3][..], &[1, 2, 2, 2, 2], &[9], &[4, 5]][seed as usize % 4];
        let family = INTEGERS[seed as usize % 3];
        let mut system = System::new(family, widths, &mut Rng::with_seed(seed));
        let tape = tape_of(&system);
        let has_model = (0..512).any(|mut bits: u128| {
            tape.is_satisfied_by(&system.assignment(|width| {
                let value = bits & mask(width);
                bits >>= width;
                value
            }))
        });
        system.bench.effort.level = 2;
        let answer = ask(&mut Propagate::last(), &mut system.bench, &system.conditions).0;
        assert_ne!(answer, Answer::Unknown, "seed {seed}");
        assert_eq!(answer == Answer::Unsat, !has_model, "seed {seed}");
        verdicts[usize::from(has_model)] += 1;
    }
    println!("{verdicts:?} unsat and sat, as by brute force");
    assert!(verdicts[0].min(verdicts[1]) > verdicts[0].max(verdicts[1]) / 4, "{verdicts:?}");
}

/// This reaches the widths at which z3 gives up.
#[test]
fn a_planted_solution_is_never_lost() {
    let (mut found, seeds) = (0, seeds(3000));
    for seed in seeds.clone() {
        let random = &mut Rng::with_seed(seed);
        let (family, choices): (_, [&[u8]; 4]) = match INTEGERS.get(seed as usize % 4) {
            Some(&family) => {
                (family, [&[32, 32, 32], &[64, 64, 32], &[8, 16, 32], &[128, 120, 64]])
            }
            None => (Family::Floats, [&[32, 32], &[64, 64], &[32, 64, 64], &[80, 64, 16]]),
        };
        let mut system = System::new(family, choices[random.usize(..4)], random);
        let planted = system.sample(random);
        let System { bench, conditions, .. } = &mut system;
        for condition in conditions.iter_mut() {
            if bench.terms.evaluate(*condition, &planted) == 0 {
                *condition = bench.terms.not(*condition);
            }
        }
        let all = bench.terms.subterms(conditions);
        let domains = ranges(&bench.terms, conditions, &all);
        for (term, domain) in all.into_iter().zip(domains.unwrap_or_else(|| panic!("seed {seed}")))
        {
            assert!(domain.contains(bench.terms.evaluate(term, &planted)), "seed {seed}");
        }
        let answer = ask(&mut Propagate::before(()), bench, conditions).0;
        assert_ne!(answer, Answer::Unsat, "seed {seed}");
        found += u64::from(answer != Answer::Unknown);
    }
    println!("{found} of {} planted systems solved, and none refuted", seeds.end);
    assert!(found > seeds.end * 8 / 10, "{found}");
}
