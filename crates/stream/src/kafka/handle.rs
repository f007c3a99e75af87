//! Closes a client without depending on the close ever ending.
//!
//! librdkafka has no time limit on closing, and leaves a call unanswered if it reaches a group that has just ended.

use std::{
    ops::{Deref, DerefMut},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

/// Long enough for a consumer to leave its group. One that has not is evicted once it falls silent.
const CLOSING: Duration = Duration::from_secs(5);

/// A client that is dropped on a thread of its own, and left to it after five seconds.
pub struct Handle<Client: Send + 'static>(Option<Client>);

impl<Client: Send> From<Client> for Handle<Client> {
    fn from(client: Client) -> Self {
        Self(Some(client))
    }
}

impl<Client: Send> Deref for Handle<Client> {
    type Target = Client;

    fn deref(&self) -> &Client {
        self.0.as_ref().expect("it is there until it is dropped")
    }
}

impl<Client: Send> DerefMut for Handle<Client> {
    fn deref_mut(&mut self) -> &mut Client {
        self.0.as_mut().expect("it is there until it is dropped")
    }
}

impl<Client: Send> Drop for Handle<Client> {
    fn drop(&mut self) {
        let (client, (closing, closed)) = (self.0.take(), mpsc::channel::<()>());
        thread::spawn(move || drop((client, closing)));
        if closed.recv_timeout(CLOSING) == Err(RecvTimeoutError::Timeout) {
            tracing::warn!("going on without a Kafka client that has not closed");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Closes once it is told to, and then says so.
    struct Reluctant(mpsc::Receiver<()>, mpsc::Sender<()>);

    impl Drop for Reluctant {
        fn drop(&mut self) {
            self.0.recv().unwrap();
            self.1.send(()).unwrap();
        }
    }

    #[test]
    fn a_close_is_awaited_unless_it_hangs_and_may_then_end_later() {
        for hangs in [false, true] {
            let ((allow, allowed), (close, closed)) = (mpsc::channel(), mpsc::channel());
            if !hangs {
                allow.send(()).unwrap();
            }

            drop(Handle::from(Reluctant(allowed, close)));

            assert_eq!(closed.try_recv().is_err(), hangs);
            assert_eq!(allow.send(()).is_ok() && closed.recv().is_ok(), hangs);
        }
    }
}
