//! Runs stages between Kafka topics, and gets documents into and out of them.
//!
//! Two mechanisms give the guarantees. A worker writes its results and its input's offsets in one transaction, so no
//! document is lost or repeated. Every version of a document gets a [`Revision`] as it enters, and nothing is published
//! without asking the `ledger` for a newer one, so versions may travel in any order.

mod admin;
mod backlog;
mod cluster;
mod export;
mod handle;
mod ingest;
mod issues;
mod ledger;
mod letter;
mod message;
mod publisher;
mod replay;
mod revision;
mod scan;
mod schemas;
mod sender;
mod topic;
mod withdraw;
mod worker;

pub use self::{
    admin::{Health, Layout},
    cluster::Cluster,
    handle::Handle,
    ingest::{Ingest, IngestError, IngestOptions, Ingested},
    letter::{DeadLetter, Fault, Report},
    message::{MAX_MESSAGE_BYTES, Message},
    replay::Replayed,
    revision::Revision,
    schemas::schemas,
    topic::Topic,
    worker::{Monitor, RawPage, STOP_DEADLINE, Service, Step, Totals, Worker},
};
