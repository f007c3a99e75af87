//! Where a model runs, and in which kind of number.

use std::{num::NonZero, str::FromStr, sync::LazyLock};

use anyhow::{Result, bail};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// The first CUDA device if there is one, else the CPU.
    #[default]
    Auto,
    Cpu,
    Cuda(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// Half precision on CUDA. On the CPU, int8 for a model that is stored quantised, and fp32 for any other.
    #[default]
    Auto,
    Int8,
    Fp32,
    Fp16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Runtime {
    pub device: Device,
    pub precision: Precision,
    /// How many CPU cores the model may keep busy.
    pub threads: usize,
}

impl Default for Runtime {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self { device: Device::Auto, precision: Precision::Auto, threads }
    }
}

/// The number of CUDA devices, or why there are none.
///
/// The linker drops libtorch's CUDA half because no symbol refers to it, so it is loaded here. That must happen before
/// libtorch is first asked about CUDA, since it remembers its answer.
static CUDA_DEVICES: LazyLock<Result<usize, String>> = LazyLock::new(|| {
    // SAFETY: the library's initialisers only register kernels with libtorch, and it is never unloaded.
    match unsafe { libloading::Library::new("libtorch_cuda.so") } {
        Ok(library) => std::mem::forget(library),
        Err(error) => {
            let cause = anyhow::Error::from(error);
            return Err(format!(
                "libtorch's CUDA build could not be loaded ({})\n\
                 help: `make build LIBTORCH_FLAVOUR=cuda` fetches it; `--device cpu` needs no GPU",
                cause.root_cause()
            ));
        }
    }
    match tch::Cuda::device_count() {
        0 => Err("no NVIDIA GPU was found\nhelp: check `nvidia-smi`; `--device cpu` needs no GPU".to_owned()),
        count => Ok(count as usize),
    }
});

impl Device {
    /// Fails if CUDA was asked for and cannot be used: it never falls back to the CPU.
    pub fn resolve(self) -> Result<tch::Device> {
        match self {
            Self::Cpu => Ok(tch::Device::Cpu),
            Self::Auto => Ok(if CUDA_DEVICES.is_ok() { tch::Device::Cuda(0) } else { tch::Device::Cpu }),
            Self::Cuda(index) => match &*CUDA_DEVICES {
                Ok(count) if index < *count => Ok(tch::Device::Cuda(index)),
                Ok(count) => bail!("CUDA device {index} was asked for, but they are numbered 0 to {}", count - 1),
                Err(cause) => bail!("CUDA was asked for, but {cause}"),
            },
        }
    }
}

impl FromStr for Device {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda(0)),
            other => (other.strip_prefix("cuda:").and_then(|index| index.parse().ok()).map(Self::Cuda))
                .ok_or_else(|| format!("`{name}` is not a device; use auto, cpu, cuda or cuda:N")),
        }
    }
}

impl FromStr for Precision {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "int8" => Ok(Self::Int8),
            "fp32" => Ok(Self::Fp32),
            "fp16" => Ok(Self::Fp16),
            _ => Err(format!("`{name}` is not a precision; use auto, int8, fp32 or fp16")),
        }
    }
}
