//! A worker as a process: it answers signals, and serves its metrics and health over HTTP.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use axum::{
    Router,
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    routing::get,
};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};

use super::Monitor;

/// A worker exits within this time of SIGTERM, which is inside Kubernetes' default grace period.
pub const STOP_DEADLINE: Duration = Duration::from_secs(25);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub struct Service {
    /// Where to serve `/metrics`, `/healthz` and `/readyz`.
    pub listen: Option<SocketAddr>,
}

impl Service {
    /// Runs `work`, which loads and runs a worker, and tells it to stop on SIGTERM or SIGINT.
    ///
    /// Returns without it at the deadline or on a second signal. What it had not committed is left to other workers.
    pub fn run(self, work: impl FnOnce(&Arc<Monitor>) -> Result<()> + Send + 'static) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let result = runtime.block_on(self.supervise(work));
        runtime.shutdown_background();
        result
    }

    async fn supervise(self, work: impl FnOnce(&Arc<Monitor>) -> Result<()> + Send + 'static) -> Result<()> {
        let monitor = Arc::new(Monitor::default());
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let mut signalled = async || tokio::select!(_ = terminate.recv() => (), _ = interrupt.recv() => ());
        if let Some(address) = self.listen {
            let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
            tracing::info!(address = %listener.local_addr()?, "serving /metrics, /healthz and /readyz");
            tokio::spawn(axum::serve(listener, routes(monitor.clone())).into_future());
        }
        let mut worker = tokio::task::spawn_blocking({
            let monitor = monitor.clone();
            move || work(&monitor)
        });
        tokio::select! {
            result = &mut worker => return result?,
            () = signalled() => monitor.stop(),
        }
        tracing::info!("stopping");
        tokio::select! {
            result = worker => return result?,
            () = signalled() => {}
            () = tokio::time::sleep(STOP_DEADLINE) => {}
        }
        tracing::warn!("stopped without waiting any longer; what was not committed will be done again");
        Ok(())
    }
}

fn routes(monitor: Arc<Monitor>) -> Router {
    type Shared = State<Arc<Monitor>>;
    let status = |well| if well { (StatusCode::OK, "ok\n") } else { (StatusCode::SERVICE_UNAVAILABLE, "no\n") };
    Router::new()
        .route("/metrics", get(async |monitor: Shared| ([(CONTENT_TYPE, OPEN_METRICS)], monitor.metrics())))
        .route("/healthz", get(async move |monitor: Shared| status(monitor.is_alive())))
        .route("/readyz", get(async move |monitor: Shared| status(monitor.is_ready())))
        .with_state(monitor)
}
