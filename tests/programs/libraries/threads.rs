// expect: pass
// options: -n 100
// same: --reset fork
use std::sync::{mpsc, Arc, Barrier, Condvar, Mutex, RwLock};
use std::thread;
use std::time::Duration;

fn main() {
    let (sender, receiver) = mpsc::sync_channel(1);
    let state = Arc::new((Mutex::new(0), Condvar::new(), RwLock::new(0), Barrier::new(2)));
    let workers: Vec<_> = (1..=2)
        .map(|number| {
            let (sender, state) = (sender.clone(), state.clone());
            thread::spawn(move || {
                state.3.wait();
                *state.2.write().unwrap() += number;
                *state.0.lock().unwrap() += 1;
                state.1.notify_one();
                sender.send(number).unwrap();
            })
        })
        .collect();
    drop(state.1.wait_while(state.0.lock().unwrap(), |count| *count < 2));
    let limit = Duration::from_secs(60);
    let sum: i32 = (0..2).map(|_| receiver.recv_timeout(limit).unwrap()).sum();
    assert_eq!((sum, *state.2.read().unwrap()), (3, 3));
    workers.into_iter().for_each(|worker| worker.join().unwrap());
    assert!(thread::spawn(|| std::panic::resume_unwind(Box::new(()))).join().is_err());
}
