//! Spreads independent pieces of work over threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

/// Terms and tests are handled without deep recursion, but shapes and loops can nest deeply.
pub const STACK_BYTES: usize = 64 << 20;

/// The results are in the order of `items`, which are begun in that order too. Each thread has its
/// own `tools`.
pub fn map<Item: Sync, Tools, Out: Send>(
    items: &[Item],
    jobs: usize,
    tools: impl Fn() -> Tools + Sync,
    work: impl Fn(&mut Tools, &Item) -> Out + Sync,
) -> Vec<Out> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut tools = tools();
        let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        Vec::from_iter(
            positions
                .map_while(|position| Some((position, work(&mut tools, items.get(position)?)))),
        )
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let spawn = |_| {
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, worker)
                .expect("a worker thread starts")
        };
        let workers = Vec::from_iter((0..jobs.max(1).min(items.len())).map(spawn));
        workers
            .into_iter()
            .flat_map(|it| it.join().unwrap_or_else(|it| panic::resume_unwind(it)))
            .collect()
    });
    results.sort_unstable_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}
