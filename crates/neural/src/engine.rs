//! Chooses the backend, the executors and the batch size for a model and a runtime.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, bail};
use tch::Kind;

use crate::{
    Batcher, Device, Executor, Limits, Model, Precision, Probe, Runtime, Seat,
    backend::{Int8, Torch},
    probe::Pass,
};

/// Small batches keep a core's activations in its cache, and waiting would only leave it idle.
const INT8_LIMITS: Limits = Limits { budget: 384, patience: Duration::ZERO, queue: 256 };
/// libtorch's sums depend on the shape of a batch, so on the CPU each window goes alone.
const FLOAT_LIMITS: Limits = Limits { budget: 1, ..INT8_LIMITS };
const CUDA_LIMITS: Limits = Limits { budget: 32_768, patience: Duration::from_millis(5), queue: 2048 };

/// Starts a batcher. The first seat answers with the model's tag scores, and the others with the probes' rows.
pub fn start_tagger(model: &Model, probes: &[Probe], runtime: Runtime) -> Result<(Seat, Vec<Seat>)> {
    let widths =
        Vec::from_iter([model.manifest.tag_count()].into_iter().chain(probes.iter().map(|it| it.bias.columns)));
    let mut seats = Seat::divide(start(model, true, probes, runtime)?, &widths);
    Ok((seats.remove(0), seats))
}

/// Starts a batcher without the model's own head, and gives a seat for each probe.
pub fn start_probes(model: &Model, probes: &[Probe], runtime: Runtime) -> Result<Vec<Seat>> {
    let widths = Vec::from_iter(probes.iter().map(|probe| probe.bias.columns));
    Ok(Seat::divide(start(model, false, probes, runtime)?, &widths))
}

fn start(model: &Model, with_head: bool, probes: &[Probe], runtime: Runtime) -> Result<Batcher> {
    let int8_asked = runtime.precision == Precision::Int8;
    let device = if int8_asked && runtime.device == Device::Auto { Device::Cpu } else { runtime.device }.resolve()?;
    let threads = runtime.threads.max(1);
    let int8 = || start_int8(Pass::load(Int8, model, with_head, probes)?, threads);
    let (kind, limits) = match (device.is_cuda(), runtime.precision) {
        (true, Precision::Auto | Precision::Fp16) => (Kind::Half, CUDA_LIMITS),
        (true, Precision::Fp32) => (Kind::Float, CUDA_LIMITS),
        (true, Precision::Int8) => bail!("int8 runs on the CPU only\nhelp: on CUDA, use fp16 or fp32"),
        (false, Precision::Fp16) => (Kind::Half, FLOAT_LIMITS),
        (false, Precision::Int8) => return int8(),
        (false, Precision::Auto) if model.weights.is_quantized() => return int8(),
        (false, Precision::Auto | Precision::Fp32) => (Kind::Float, FLOAT_LIMITS),
    };
    tch::set_num_threads(threads as i32);
    let executor = |_| {
        let pass = Pass::load(Torch::for_inference(device, kind), model, with_head, probes)?;
        Ok(Box::new(move |batch: &_| pass.rows(batch)) as Executor)
    };
    // With two executors on a GPU, one prepares and hands back while the other's batch is computed.
    let executors = if device.is_cuda() { 2 } else { 1 };
    Batcher::start((0..executors).map(executor).collect::<Result<_>>()?, limits)
}

/// One executor a core, all sharing one copy of the weights.
fn start_int8(pass: Pass<Int8>, threads: usize) -> Result<Batcher> {
    // The stages' own threads fill the cores, so what they ask of libtorch stays on them.
    tch::set_num_threads(1);
    let pass = Arc::new(pass);
    let executor = |_| {
        let pass = Arc::clone(&pass);
        let core = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        Ok(Box::new(move |batch: &_| core.install(|| pass.rows(batch))) as Executor)
    };
    Batcher::start((0..threads).map(executor).collect::<Result<_>>()?, INT8_LIMITS)
}
