//! `certify --sign` and `verify --signers`, with keys and signatures of OpenSSH's own.

use std::process::Command;

use super::Desk;

impl Desk {
    #[track_caller]
    fn shell(&self, script: &str) -> String {
        self.exits(0, Command::new("sh").args(["-ec", script]))
    }

    fn make_key(&self, name: &str, kind: &str) -> String {
        self.shell(&format!("ssh-keygen -q -t {kind} -N '' -C {name} -f {name}"));
        self.read(&format!("{name}.pub")).trim().into()
    }
}

const CERTIFY: [&str; 5] = ["certify", "--profile", "core", "--out", "bundle"];

#[test]
fn a_signed_bundle_is_rejected_after_any_change_or_under_another_key() {
    let desk = Desk::new();
    let (own, _) = (desk.make_key("vendor", "ed25519"), desk.make_key("other", "ecdsa"));
    desk.write("signers", &format!("\u{feff}# ours\r\n\r\nacme\tnamespaces=\"git,sched*\"  {own}\r\n"));
    desk.schedcheck(0, &[&CERTIFY[..], &["--sign", "vendor"]].concat());
    assert!(desk.schedcheck(0, &["verify", "bundle", "--signers", "signers"]).contains("allows for `acme`"));
    assert!(desk.schedcheck(0, &["verify", "bundle"]).contains("could be anyone's"));
    desk.write("plain", &format!("acme {own}\n"));
    desk.shell(
        "ssh-keygen -Y verify -f plain -I acme -n schedcheck -s bundle/SHA256SUMS.sig <bundle/SHA256SUMS",
    );

    let sums = "find . -type f ! -name 'SHA256SUMS*' -exec sha256sum {} + >SHA256SUMS";
    let sign = |key: &str, namespace: &str| {
        format!("rm *.sig; ssh-keygen -Y sign -n {namespace} -f ../{key} SHA256SUMS")
    };
    for (change, words) in [
        ("echo >>README.txt".into(), "README.txt does not agree"),
        ("echo >extra".into(), "extra has no place"),
        ("mkdir stderr; echo >stderr/1.log".into(), "1.log has no place"),
        ("rm junit.xml".into(), "junit.xml is missing"),
        (sums.into(), "is not a signature of this"),
        ("rm SHA256SUMS.sig".into(), "it is unsigned"),
        ("echo nonsense >SHA256SUMS.sig".into(), "is no SSH signature"),
        ("sed -i '1i text' SHA256SUMS.sig".into(), "is no SSH signature"),
        (
            format!("sed -i 's/\"schema\": 1/\"schema\": 2/' certificate.json; {sums}"),
            "is not a signature of this",
        ),
        (sign("other", "schedcheck"), "which --signers does not allow"),
        (sign("vendor", "git"), "in the namespace schedcheck"),
    ] {
        desk.shell(&format!("rm -rf copy; cp -r bundle copy; cd copy; {change}"));
        let text = desk.schedcheck(1, &["verify", "copy", "--signers", "signers"]);
        assert!(text.starts_with("REJECTED") && text.contains(words), "{change}: {text}");
    }
    for options in
        ["namespaces=\"git\"", "namespaces=\"*,!schedcheck\"", "valid-before=\"20200101\"", "cert-authority"]
    {
        desk.write("narrow", &format!("acme {options} {own}\n"));
        assert!(
            desk.schedcheck(1, &["verify", "bundle", "--signers", "narrow"]).contains("does not allow"),
            "{options}"
        );
    }
}

#[test]
fn an_unsigned_bundle_says_so_and_ssh_keygen_can_sign_it() {
    let desk = Desk::new();
    desk.schedcheck(0, &CERTIFY);
    assert!(desk.schedcheck(0, &["verify", "bundle"]).contains("It is unsigned"));
    for kind in ["rsa -b 2048", "ecdsa -b 384", "ecdsa -b 521"] {
        desk.make_key("vendor", kind);
        desk.shell("ssh-keygen -Y sign -n schedcheck -f vendor bundle/SHA256SUMS");
        let text = desk.schedcheck(0, &["verify", "bundle", "--signers", "vendor.pub"]);
        assert!(text.contains("allows for `vendor`"), "{kind}");
        desk.shell("rm vendor vendor.pub bundle/SHA256SUMS.sig");
    }
}

#[test]
fn a_key_that_cannot_sign_is_refused_before_anything_is_played() {
    let desk = Desk::new();
    desk.shell("ssh-keygen -q -t ed25519 -N secret -f locked");
    for (key, words) in
        [("locked", "has a passphrase"), ("locked.pub", "no private key"), ("absent", "absent")]
    {
        assert!(desk.schedcheck(2, &[&CERTIFY[..], &["--sign", key]].concat()).contains(words), "{key}");
    }
    assert!(!desk.path("bundle").exists());
    desk.write("signers", "# a comment\nacme not-a-key\n");
    assert!(desk.schedcheck(2, &["verify", ".", "--signers", "signers"]).contains("signers: line 2"));
}
