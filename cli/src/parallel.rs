use std::num::NonZero;
use std::panic::resume_unwind;
use std::thread;

/// Maps `items` in order, on as many threads as there are cores and `batch`es of work.
pub(crate) fn in_parallel<T: Sync, U: Send>(
    items: &[T],
    batch: usize,
    map: impl Fn(&T) -> U + Sync,
) -> Vec<U> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let mut chunks = items.chunks(items.len().div_ceil(cores).max(batch));
    let map_all = |chunk: &[T]| chunk.iter().map(&map).collect::<Vec<_>>();
    thread::scope(|scope| {
        let own = chunks.next().unwrap_or_default();
        let others: Vec<_> = chunks
            .map(|chunk| scope.spawn(move || map_all(chunk)))
            .collect();
        let mut results = map_all(own);
        for thread in others {
            results.extend(thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        results
    })
}
