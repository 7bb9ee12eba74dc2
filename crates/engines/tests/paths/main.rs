//! Holds the symbolic shadow against the interpreter on seeded random inputs: a path condition is
//! true of its own input, and a solved fork leads where it says.

use std::path::PathBuf;
use std::sync::Arc;

use chaski_exec::symbolic::{self, Aim, Symbolic};
use chaski_exec::{EdgeId, Program, Runner, Site, Tracer};
use chaski_front::{Criteria, Source, Toolchain, analyse};
use chaski_model::case::TestCase;
use chaski_model::unit::FunctionId;
use chaski_solve::{Answer, Backend, Chain, Effort, Query};
use fastrand::Rng;

const INPUTS: usize = 12;
const MAX_STEPS: u64 = 10_000;

#[derive(Default)]
struct Taken(Vec<EdgeId>);

impl Tracer for Taken {
    fn begin(&mut self) {
        self.0.clear();
    }

    fn edge(&mut self, edge: EdgeId, _: Site) {
        self.0.push(edge);
    }
}

fn subjects() -> Program {
    let directory = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    let source = Source { path: "tests/paths/subjects.c".into(), flags: Vec::new(), directory };
    let analysed = analyse(&Toolchain::find().unwrap(), &source, &Criteria::default()).unwrap();
    Program::new(analysed.unit, analysed.module)
}

fn random_case(program: &Program, function: FunctionId, rng: &mut Rng) -> TestCase {
    let mut case = TestCase::default();
    let call = program.shapes().new_call(&mut case, function);
    case.calls.push(call);
    case.objects.iter_mut().for_each(|object| rng.fill(&mut object.bytes));
    case
}

#[test]
fn conditions_hold_and_solved_forks_arrive() {
    let program = subjects();
    let mut chain = Chain::new(&Backend::find().unwrap(), Arc::default());
    let (mut runner, mut shadow) = (Runner::new(&program), Symbolic::new(&program));
    let mut rng = Rng::with_seed(1);
    for (id, function) in program.unit().functions.iter_enumerated() {
        if function.is_static {
            continue;
        }
        let mut arrivals = 0;
        for _ in 0..INPUTS {
            let mut case = random_case(&program, id, &mut rng);
            runner.explore(&mut case, MAX_STEPS, &mut (), &mut shadow);
            let Symbolic { terms, path, .. } = &mut shadow;
            assert!(path.is_exact, "{} was concretised", function.name);
            for condition in &path.conditions {
                assert_eq!(
                    terms.evaluate(*condition, &path.inputs),
                    1,
                    "{}: {case:?}",
                    function.name
                );
            }
            for fork in &path.forks {
                assert_eq!(
                    terms.evaluate(fork.goal, &path.inputs),
                    0,
                    "{}: {case:?}",
                    function.name
                );
                let prefix = &path.conditions[..fork.prefix as usize];
                let query = Query {
                    first: &[],
                    path: prefix,
                    goal: fork.goal,
                    current: &path.inputs,
                    effort: Effort::default(),
                };
                if let (Aim::Edge(edge), Answer::Sat(solution)) =
                    (fork.aim, chain.solve(terms, &query))
                {
                    let (mut flipped, mut taken) =
                        (symbolic::apply(&program, &case, &solution), Taken::default());
                    runner.explore(&mut flipped, MAX_STEPS, &mut taken, &mut ());
                    assert!(taken.0.contains(&edge), "{}: {case:?} to {flipped:?}", function.name);
                    arrivals += 1;
                }
            }
        }
        assert!(arrivals >= INPUTS / 2, "only {arrivals} forks of {} were solved", function.name);
    }
}
