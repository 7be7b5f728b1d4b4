
// scripts/mutants appends this to its copy of the reference's lib.rs, where `Reference` has become `Scheduler`.

thread_local!(static SWITCH: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });

fn is_on(switch: u32) -> bool {
    SWITCH.get() == switch
}

/// Lets two bodies of one function return iterators of different types.
#[derive(Clone)]
enum Either<A, B> {
    Left(A),
    Right(B),
}

impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for Either<A, B> {
    type Item = A::Item;

    fn next(&mut self) -> Option<A::Item> {
        match self {
            Either::Left(items) => items.next(),
            Either::Right(items) => items.next(),
        }
    }
}

/// Ends the process with SIGVTALRM once the case has taken five seconds of CPU.
fn wind_up_watchdog() {
    unsafe extern "C" {
        fn setitimer(which: i32, new: *const [i64; 4], old: *mut [i64; 4]) -> i32;
    }
    const ITIMER_VIRTUAL: i32 = 1;
    unsafe { setitimer(ITIMER_VIRTUAL, &[0, 0, 5, 0], std::ptr::null_mut()) };
}

/// The mutant, and beside it the sound scheduler until the two first answer differently.
pub struct Reference {
    switch: u32,
    mutant: Scheduler,
    sound: Option<Scheduler>,
    /// A difference is reported as a death, so that `fuzz` shrinks it. This never counts as a kill.
    dies_of_difference: bool,
}

impl Reference {
    pub fn new(fault: Option<Fault>) -> Reference {
        let switch = std::env::var("MUTANT").map_or(0, |switch| switch.parse().unwrap());
        Reference {
            switch,
            mutant: Scheduler::new(fault),
            sound: (switch > 0).then(|| Scheduler::new(fault)),
            dies_of_difference: std::env::var_os("MUTANT_DIES_OF_DIFFERENCE").is_some(),
        }
    }

    fn ask<T: PartialEq + serde::Serialize>(
        &mut self,
        ask: impl Fn(&mut Scheduler) -> Result<T, TargetError>,
    ) -> Result<T, TargetError> {
        SWITCH.set(0);
        let sound = self.sound.as_mut().map(&ask);
        SWITCH.set(self.switch);
        let mutant = ask(&mut self.mutant);
        if let Some(sound) = sound.filter(|sound| *sound != mutant) {
            if self.dies_of_difference {
                let detail = serde_json::to_string(&(sound, mutant)).unwrap();
                return Err(TargetError::Died { kind: "difference".into(), detail });
            }
            eprintln!("the mutant differs");
            self.sound = None;
        }
        mutant
    }
}

impl Target for Reference {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        self.ask(Scheduler::describe)
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        wind_up_watchdog();
        self.ask(|scheduler| scheduler.start(cluster))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.ask(|scheduler| scheduler.step(at, actions))
    }

    fn inspect(&mut self) -> Result<Vec<Sheet>, TargetError> {
        self.ask(Scheduler::inspect)
    }

    fn race(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.ask(|scheduler| scheduler.race(at, actions))
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        self.ask(|scheduler| scheduler.audit(audit))
    }
}
