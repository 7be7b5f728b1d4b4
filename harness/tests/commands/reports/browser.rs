//! Headless Chromium, driven through its debugging pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --window-size=1280,1000 --remote-debugging-pipe";

/// Chromium reads commands from descriptor 3 and answers on 4. As root it starts only without its sandbox.
const LAUNCH: &str =
    r#"[ "$(id -u)" = 0 ] && set -- "$@" --no-sandbox; exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1"#;

pub struct Browser {
    child: Child,
    answers: BufReader<ChildStdout>,
    calls: u64,
    session: Value,
    events: Vec<Value>,
    url: String,
    _profile: TempDir,
}

impl Browser {
    pub fn new() -> Browser {
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", LAUNCH, "sh"]).args(FLAGS.split_whitespace());
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        let (session, events, url) = Default::default();
        let mut browser = Browser { child, answers, calls: 0, session, events, url, _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        browser.session =
            browser.call("Target.attachToTarget", json!({"targetId": tab, "flatten": true}))["sessionId"]
                .take();
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.answers.read_until(0, &mut message).unwrap();
        assert!(message.pop().is_some(), "`chromium` is not on PATH, or it ended");
        let message: Value = serde_json::from_slice(&message).unwrap();
        self.events.extend(message.get("method").map(|_| message.clone()));
        message
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": params});
        if !self.session.is_null() {
            call["sessionId"] = self.session.clone();
        }
        self.child.stdin.as_mut().unwrap().write_all(format!("{call}\0").as_bytes()).unwrap();
        loop {
            let mut answer = self.receive();
            if answer["id"] == self.calls {
                assert!(answer["error"].is_null(), "{method}: {answer}");
                return answer["result"].take();
            }
        }
    }

    pub fn open(&mut self, page: &Path) {
        self.events.clear();
        self.url = format!("file://{}", page.display());
        self.call("Page.navigate", json!({"url": self.url}));
        while !self.events.iter().any(|event| event["method"] == "Page.loadEventFired") {
            self.receive();
        }
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        let mut answer =
            self.call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}));
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    /// A property of each visible element that the selector picks.
    pub fn shown(&mut self, selector: &str, property: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        serde_json::from_value(
            self.evaluate(&format!("{all}.filter(e => e.checkVisibility()).map(e => e.{property})")),
        )
        .unwrap()
    }

    pub fn text(&mut self, selector: &str) -> String {
        self.shown(selector, "innerText").join("\n")
    }

    pub fn press(&mut self, key: &str) {
        let codes = [("Tab", 9), ("End", 35), ("Home", 36), ("ArrowUp", 38), ("ArrowDown", 40)];
        let (_, code) = codes.iter().find(|(name, _)| *name == key).unwrap();
        for kind in ["rawKeyDown", "keyUp"] {
            self.call(
                "Input.dispatchKeyEvent",
                json!({"type": kind, "key": key, "code": key, "windowsVirtualKeyCode": code}),
            );
        }
    }

    /// Since the page was opened: whatever reached the console, and each request for anything but the page.
    pub fn noise(&mut self) -> Vec<Value> {
        self.evaluate("0");
        let is_noise = |event: &&Value| match event["method"].as_str().unwrap_or_default() {
            "Network.requestWillBeSent" => event["params"]["request"]["url"] != self.url,
            "Runtime.exceptionThrown" | "Runtime.consoleAPICalled" | "Log.entryAdded" => true,
            _ => false,
        };
        self.events.iter().filter(is_noise).cloned().collect()
    }
}

impl Drop for Browser {
    /// Chromium ends, with its own children, when its pipe closes.
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        std::io::copy(&mut self.answers, &mut std::io::sink()).ok();
        self.child.wait().ok();
    }
}
