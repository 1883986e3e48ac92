//! Times Lepton in memory. For each line "THREADS PATH" it answers "BYTES ENCODE_NANOS DECODE_NANOS",
//! or "refused". The time to encode includes decoding and comparing the result.

use lepton_jpeg::{
    decode_lepton, encode_lepton_verify, EnabledFeatures, LeptonThreadPool, SingleThreadPool,
    DEFAULT_THREAD_POOL,
};
use std::error::Error;
use std::time::Instant;

fn measure(threads: u32, original: &[u8]) -> Option<String> {
    let single = SingleThreadPool::default();
    let pool: &dyn LeptonThreadPool = if threads == 1 { &single } else { &DEFAULT_THREAD_POOL };
    let mut features = EnabledFeatures::compat_lepton_vector_write();
    features.max_processor_threads = threads;

    let start = Instant::now();
    let (compressed, _) = encode_lepton_verify(original, &features, pool).ok()?;
    let encode = start.elapsed().as_nanos();

    let start = Instant::now();
    let mut restored = Vec::with_capacity(original.len());
    decode_lepton(&mut compressed.as_slice(), &mut restored, &features, pool).ok()?;
    let decode = start.elapsed().as_nanos();
    (restored == original).then(|| format!("{} {encode} {decode}", compressed.len()))
}

fn main() -> Result<(), Box<dyn Error>> {
    for line in std::io::stdin().lines() {
        let line = line?;
        let (threads, path) = line.split_once(' ').ok_or("expected THREADS PATH")?;
        let answer = measure(threads.parse()?, &std::fs::read(path)?);
        println!("{}", answer.as_deref().unwrap_or("refused"));
    }
    Ok(())
}
