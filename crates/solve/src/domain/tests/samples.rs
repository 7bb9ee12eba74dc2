//! Abstract values, each with patterns that it must contain.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{float_from_f64, mask};
use fastrand::Rng;

use crate::domain::{Values, sign_bit};

#[derive(Clone, Debug)]
pub struct Sample {
    pub values: Values,
    pub members: Vec<u128>,
}

impl Sample {
    pub fn new(values: Values, members: Vec<u128>) -> Self {
        for &member in &members {
            assert!(values.contains(member), "{member:#x} is missing from {values:x?}");
        }
        Self { values, members }
    }

    pub fn joining(members: Vec<u128>, width: u8) -> Self {
        let constants = members.iter().map(|&member| Values::exactly(member, width));
        Self::new(constants.reduce(|all, one| all.join(&one)).unwrap(), members)
    }

    /// With all of its members, for small widths.
    pub fn complete(values: Values) -> Self {
        Self {
            values,
            members: (0..=mask(values.width())).filter(|&n| values.contains(n)).collect(),
        }
    }

    /// Adds members at and near the bounds, where mistakes show.
    fn with_edges(mut self, random: &mut Rng) -> Self {
        let (values, width) = (self.values, self.values.width());
        let ((low, high), (min, max)) = (values.unsigned(), values.signed());
        let (least, greatest) = values.float().0.unwrap_or_default();
        let mut edges =
            vec![low, high, min as u128, max as u128, 0, sign_bit(width), random.u128(low..=high)];
        if matches!(width, 32 | 64) {
            edges.extend([least, greatest].map(|bound| float_from_f64(bound, width)));
        }
        self.members.extend(edges.into_iter().filter_map(|edge| values.nearest(edge)));
        self.members.sort_unstable();
        self.members.dedup();
        Self::new(values, self.members)
    }

    pub fn integers(random: &mut Rng, width: u8) -> Self {
        let start = integer(random, width);
        let sample = match random.u8(..8) {
            0 => Self::joining(vec![start], width),
            1 => Self::new(Values::any(width), vec![start, integer(random, width)]),
            2 | 3 => {
                let step = random.u128(1..40) << random.choice([0, 0, 3, width / 2]).unwrap();
                let at = |n: u128| start.wrapping_add(n.wrapping_mul(step)) & mask(width);
                Self::joining(vec![at(0), at(1), at(random.u128(..300))], width)
            }
            4 => {
                let end = integer(random, width);
                Self::new(
                    Values::unsigned_range(start.min(end), start.max(end), width),
                    vec![start, end],
                )
            }
            5 => {
                let operator = random.choice([Mul, Mul, Add, And, Or, UnsignedRem]).unwrap();
                Self::integers(random, width).then(operator, integer(random, width))
            }
            6 if width > 4 => {
                // An unsigned congruence that crosses the sign bit.
                let (step, offset) = (random.u128(3..12), random.u128(..3));
                let high = mask(width) / step - 1;
                let factors = Self::new(Values::unsigned_range(0, high, width), vec![0, high]);
                factors.then(Mul, step).then(Add, offset)
            }
            _ => Self::joining(vec![start, integer(random, width), integer(random, width)], width),
        };
        sample.with_edges(random)
    }

    fn then(&self, operator: Operator, constant: u128) -> Self {
        let width = self.values.width();
        let values =
            Values::apply(operator, width, &self.values, &Values::exactly(constant, width));
        let members =
            self.members.iter().map(|&member| operator.apply(width, width, member, constant));
        Self::new(values, members.take(4).collect())
    }

    pub fn floats(random: &mut Rng, width: u8) -> Self {
        let members = (0..random.u8(1..4)).map(|_| float(random, width)).collect();
        let mut sample = Self::joining(members, width);
        if let (Some((low, high)), true) = (sample.values.float().0, random.bool()) {
            let may_be_nan = sample.values.float().1 || random.bool();
            sample = Self::new(Values::float_range(low, high, may_be_nan, width), sample.members);
        }
        sample.with_edges(random)
    }
}

pub fn integer(random: &mut Rng, width: u8) -> u128 {
    let base = match random.u8(..8) {
        0 | 1 => 0,
        2 => sign_bit(width),
        3 => 1 << random.u8(..width),
        4 => random.u128(..=u128::from(width)),
        5 => random.u128(..),
        6 => (random.u128(..) >> random.u8(128 - width..128)).wrapping_neg(),
        _ => random.u128(..) >> random.u8(128 - width..128),
    };
    base.wrapping_add_signed(random.i128(-2..=2)) & mask(width)
}

fn float(random: &mut Rng, width: u8) -> u128 {
    let magnitude = match random.u8(..10) {
        0 | 1 => 0.0,
        2 | 3 => f64::INFINITY,
        4 => f64::NAN,
        5 => random.choice([f32::MAX, f32::MIN_POSITIVE, 1e-45, 0.1]).unwrap().into(),
        6 => 2f64
            .powi(random.choice([-1022, -1, 0, 7, 8, 24, 31, 32, 53, 63, 64, 127, 128]).unwrap()),
        7 => f64::from(random.u8(..)) / 4.0,
        8 => random.f64() * 1e6,
        _ => return random.u128(..=mask(width)),
    };
    let nearby = float_from_f64(magnitude, width)
        .saturating_add_signed(random.choice([-1, 0, 0, 1]).unwrap());
    nearby | if random.bool() { sign_bit(width) } else { 0 }
}
