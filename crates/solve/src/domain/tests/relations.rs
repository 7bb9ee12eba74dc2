//! Differences against brute force, and points-to sets.

use fastrand::Rng;

use crate::domain::{Differences, PointsTo};

const KEYS: usize = 4;

fn pairs() -> impl Iterator<Item = (usize, usize)> {
    (0..KEYS).flat_map(|x| (0..KEYS).map(move |y| (x, y)))
}

#[test]
fn differences_are_those_of_the_solutions() {
    // Three constraints in a row reach 6 at most, so a difference of 7 shows that there is no bound;
    // the other two keys then need 4 more of room.
    let values = || -11..=11i128;
    let points: Vec<[i128; KEYS]> = values()
        .flat_map(|a| values().flat_map(move |b| values().map(move |c| [0, a, b, c])))
        .collect();
    let mut random = Rng::with_seed(9);
    for _ in 0..150 {
        let (mut differences, mut solutions) = (Differences::default(), points.clone());
        for _ in 0..8 {
            let (x, y, c) = (random.usize(..KEYS), random.usize(..KEYS), random.i128(-2..=2));
            let holds = |point: &[i128; KEYS]| point[x] - point[y] <= c;
            let is_possible = solutions.iter().any(holds);
            assert_eq!(differences.add(x, y, c), is_possible);
            if is_possible {
                solutions.retain(holds);
            }
            for (x, y) in pairs() {
                let greatest = solutions.iter().map(|point| point[x] - point[y]).max();
                assert_eq!(differences.bound(x, y), greatest.filter(|&c| c < 7), "{differences:?}");
            }
        }
    }
}

#[test]
fn differences_join_and_widen_pair_by_pair() {
    let mut random = Rng::with_seed(10);
    for _ in 0..500 {
        let mut constraint = || (random.usize(..KEYS), random.usize(..KEYS), random.i128(-5..5));
        let [a, b]: [Differences<_>; 2] = [(); 2].map(|()| (0..6).map(|_| constraint()).collect());
        let (own, others) = (|x, _| (x == 0).then_some(1), |_, y| (y == 1).then_some(-1));
        let (joined, widened) = (a.join(&b, own, others), a.widen(&b));
        for (x, y) in pairs().filter(|(x, y)| x != y) {
            let (p, q) = (a.bound(x, y), b.bound(x, y));
            let both = p.or(q).and(p.or(own(x, y)).zip(q.or(others(x, y))));
            assert_eq!(joined.bound(x, y), both.map(|(p, q)| p.max(q)));
            assert_eq!(widened.bound(x, y), p.filter(|&p| q.is_some_and(|q| q <= p)));
        }
    }
}

#[test]
fn differences_beyond_i128_get_weaker() {
    for (c, implied) in [(i128::MAX, None), (i128::MIN, Some(i128::MIN))] {
        let mut differences = Differences::default();
        assert!(differences.add('x', 'y', c) && differences.add('y', 'z', c));
        assert_eq!(differences.bound('x', 'z'), implied);
    }
}

#[test]
fn pointers_from_outside_meet_only_what_escaped() {
    let (mut pointer, outside) = (PointsTo::nothing(), PointsTo::elsewhere());
    assert!(!pointer.may_meet(&outside, |_| true));
    assert!(pointer.add(&PointsTo::object(2)) && !pointer.add(&PointsTo::object(2)));
    assert_eq!(pointer.only(), Some(2));
    assert!(!pointer.may_meet(&PointsTo::object(1), |_| true));
    assert!(!pointer.may_meet(&outside, |object| object == 1));

    assert!(pointer.add(&PointsTo::object(1)));
    assert_eq!((pointer.objects(), pointer.only()), (&[1, 2][..], None));
    assert!(pointer.may_meet(&PointsTo::object(1), |_| false));
    assert!(pointer.may_meet(&outside, |object| object == 1));
    assert!(outside.may_meet(&pointer, |object| object == 1));
    assert!(outside.may_meet(&outside, |_| false));

    let mut nullable = PointsTo::object(1);
    assert!(nullable.add(&outside) && !nullable.add(&outside));
    assert_eq!((nullable.only(), nullable.may_be_elsewhere()), (None, true));
}
