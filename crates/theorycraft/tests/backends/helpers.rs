//! Learning with helpers, as in a browser. Threads that exchange only bytes stand in for its workers.

use crate::plays::{chance_of, learn, siege};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use theorycraft_coach::help_to_learn;
use theorycraft_exact::{Measure, Objective};
use theorycraft_ir::{Control, Program};
use theorycraft_runtime::Helpers;
use theorycraft_trials::BACKEND;

struct Link {
    tasks: Sender<Vec<u8>>,
    results: Receiver<Vec<u8>>,
}

#[derive(Default)]
struct Channels {
    cores: usize,
    refuses: bool,
    links: Mutex<Vec<Link>>,
    /// How many took part in the last round.
    at_work: AtomicUsize,
}

impl Helpers for Channels {
    fn most(&self) -> usize {
        self.cores
    }

    fn start(&self, jobs: &[Vec<u8>]) -> bool {
        for job in jobs {
            let (job, (tasks, inbox), (outbox, results)) = (job.clone(), channel(), channel());
            let send = move |result: &[u8]| outbox.send(result.to_vec()).unwrap();
            std::thread::spawn(move || help_to_learn(&job, &mut inbox.iter(), &send, BACKEND));
            self.links.lock().unwrap().push(Link { tasks, results });
        }
        !self.refuses
    }

    fn run_round(&self, task: &[u8], own_work: &dyn Fn()) -> Vec<Vec<u8>> {
        let links = self.links.lock().unwrap();
        self.at_work.store(links.len(), Relaxed);
        links.iter().for_each(|link| link.tasks.send(task.to_vec()).unwrap());
        own_work();
        links.iter().map(|link| link.results.recv().unwrap()).collect()
    }

    fn stop(&self) {
        self.links.lock().unwrap().clear();
    }
}

/// Checks that the play is the one that is learnt alone, and gives the number of helpers that took part.
fn helpers_at_work((program, objective): &(Program, Objective), channels: Channels) -> usize {
    let (channels, alone) = (Arc::new(channels), Control::default().with_threads(Some(1)));
    let play = |control: &Control| learn(program, objective, 0.005, control).saved();
    assert!(play(&alone.helped_by(channels.clone())) == play(&alone));
    assert!(channels.links.lock().unwrap().is_empty(), "a helper was left running");
    channels.at_work.load(Relaxed)
}

#[test]
fn the_play_does_not_depend_on_the_helpers() {
    let fight = siege();
    let counts = [0, 1, 2, 3, 15].map(|cores| helpers_at_work(&fight, Channels { cores, ..Channels::default() }));
    assert_eq!(counts, [0, 1, 2, 3, 3]);
}

#[test]
fn what_only_a_helper_has_seen_shapes_the_play() {
    // Random play hardly ever climbs far, so the range of `height` grows only while the play is learnt.
    let text = "fn climb() -> Num {
        var height = 0.0
        for _ in 1..40 {
            choose step in 0..9
            if step != 7 { break }
            height += d100 / 7
        }
        height
    }";
    let fight = (chance_of(text, "climb()").0, Objective { measure: Measure::Number(0), maximise: true });
    assert_eq!(helpers_at_work(&fight, Channels { cores: 2, ..Channels::default() }), 2);
}

#[test]
fn the_play_is_learnt_alone_if_the_helpers_do_not_start() {
    assert_eq!(helpers_at_work(&siege(), Channels { cores: 1, refuses: true, ..Channels::default() }), 0);
}

#[test]
fn the_play_is_learnt_alone_if_the_fight_asks_a_question() {
    let fight = chance_of("", "choose sides in 2..6; uniform(1, sides) > mean(uniform(1, sides))");
    assert_eq!(helpers_at_work(&fight, Channels { cores: 1, ..Channels::default() }), 0);
}
