//! A bundle's signature: that of its manifest, as `ssh-keygen -Y sign -n schedcheck` makes it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use schedcheck_models::InputError;
use ssh_key::authorized_keys::Entry;
use ssh_key::{HashAlg, LineEnding, PrivateKey, PublicKey, SshSig};

use super::bundle::{MANIFEST, SIGNATURE, read};

const NAMESPACE: &str = "schedcheck";
const MOST_BYTES: u64 = 16 << 20;

fn text_of(file: &Path) -> Result<String, InputError> {
    let mut bytes = Vec::new();
    let read = File::open(file).and_then(|opened| opened.take(MOST_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| InputError::new(file, error))? as u64 > MOST_BYTES {
        return Err(InputError::new(file, format!("the file is larger than {} MiB", MOST_BYTES >> 20)));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n"))
}

pub struct SigningKey(PrivateKey);

impl SigningKey {
    /// A key that cannot sign is refused here, before a profile is played.
    pub fn load(file: &Path) -> Result<SigningKey, InputError> {
        let refuse = |cause: &dyn std::fmt::Display| {
            let cure = format!("ssh-keygen -Y sign -n {NAMESPACE} -f KEY {MANIFEST}");
            InputError::new(
                file,
                format!("{cause}. Any key of OpenSSH signs a finished bundle with `{cure}`"),
            )
        };
        let key = PrivateKey::from_openssh(text_of(file)?.trim());
        let key =
            SigningKey(key.map_err(|error| refuse(&format!("it is no private key of OpenSSH: {error}")))?);
        if key.0.is_encrypted() {
            return Err(refuse(&"the key has a passphrase"));
        }
        key.sign("trial").map_err(|error| refuse(&format!("this kind of key cannot sign here: {error}")))?;
        Ok(key)
    }

    pub(super) fn sign(&self, manifest: &str) -> ssh_key::Result<String> {
        self.0.sign(NAMESPACE, HashAlg::Sha512, manifest.as_bytes())?.to_pem(LineEnding::LF)
    }
}

/// The lines of an `allowed_signers` file that hold for a bundle today: principals, and their key.
pub struct Signers(Vec<(String, PublicKey)>);

/// With `*` and `?`, as in OpenSSH's patterns.
fn matches(pattern: &[u8], text: &[u8]) -> bool {
    // Which beginnings of the text the pattern so far matches.
    let mut reached = Vec::from_iter((0..=text.len()).map(|length| length == 0));
    for &sign in pattern {
        let step = |length: usize| match sign {
            b'*' => reached[..=length].contains(&true),
            _ => length > 0 && reached[length - 1] && (sign == b'?' || sign == text[length - 1]),
        };
        reached = (0..=text.len()).map(step).collect();
    }
    reached[text.len()]
}

fn holds(option: &str, now: &str) -> Result<bool, String> {
    let (name, value) = option.split_once('=').unwrap_or((option, ""));
    let value = value.trim_matches('"');
    let time = || {
        let digits = value.trim_end_matches(['Z', 'z']);
        let is_time = [8, 12, 14].contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_time.then(|| format!("{digits:0<14}")).ok_or(format!("{name} must be YYYYMMDD or YYYYMMDDHHMMSS"))
    };
    let fits = |pattern: &str| matches(pattern.as_bytes(), NAMESPACE.as_bytes());
    match &*name.to_ascii_lowercase() {
        "namespaces" => {
            let (denied, allowed): (Vec<_>, Vec<_>) = value.split(',').partition(|own| own.starts_with('!'));
            Ok(allowed.into_iter().any(fits) && !denied.into_iter().any(|own| fits(&own[1..])))
        }
        "valid-after" => Ok(*time()? <= *now),
        "valid-before" => Ok(*now <= *time()?),
        // It vouches for certificates, and signs nothing itself.
        "cert-authority" => Ok(false),
        _ => Err("it has an option that allowed_signers files do not have".into()),
    }
}

impl Signers {
    /// A public key's own file will do too.
    pub fn load(file: &Path) -> Result<Signers, InputError> {
        let (text, now) = (text_of(file)?, jiff::Timestamp::now().strftime("%Y%m%d%H%M%S").to_string());
        let signer = |line: &str| -> Result<Option<(String, PublicKey)>, String> {
            let line = Vec::from_iter(line.split_whitespace()).join(" ");
            if let Ok(key) = PublicKey::from_openssh(&line) {
                return Ok(Some((key.comment().into(), key)));
            }
            let (principals, rest) = line
                .strip_prefix('"')
                .map_or(line.split_once(' '), |rest| rest.split_once("\" "))
                .unwrap_or_default();
            let (options, key) = match PublicKey::from_openssh(rest) {
                Ok(key) => (Vec::new(), key),
                Err(_) => {
                    let entry: Entry =
                        rest.parse().map_err(|_| "it is not a name, options and a public key")?;
                    (entry.config_opts().iter().map(String::from).collect(), entry.public_key().clone())
                }
            };
            let all: Result<Vec<bool>, String> = options.iter().map(|option| holds(option, &now)).collect();
            Ok((!all?.contains(&false)).then(|| (principals.into(), key)))
        };
        let lines = text
            .split(['\n', '\r'])
            .map(str::trim)
            .zip(1..)
            .filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
        let all = lines.map(|(line, number)| {
            signer(line).map_err(|cause| InputError::new(file, format!("line {number}: {cause}")))
        });
        let all = all.collect::<Result<Vec<_>, _>>()?;
        if all.is_empty() {
            return Err(InputError::new(file, "it lists no key"));
        }
        Ok(Signers(all.into_iter().flatten().collect()))
    }
}

/// Who has signed a bundle.
pub struct Signed {
    pub fingerprint: String,
    /// Absent if no signers were given, so that the key could be anyone's.
    pub principals: Option<String>,
}

/// Nothing for a bundle without a signature, unless there are signers. An error is a reason to reject it.
pub fn signed(root: &Path, signers: Option<&Signers>) -> Result<Option<Signed>, String> {
    if root.join(SIGNATURE).symlink_metadata().is_err() {
        return signers.map_or(Ok(None), |_| Err(format!("it is unsigned: there is no {SIGNATURE}")));
    }
    let [pem, manifest] =
        [SIGNATURE, MANIFEST].map(|name| read(&root.join(name)).map_err(|error| error.to_string()));
    // PEM allows any text before it, and OpenSSH does not.
    let pem = Some(pem?).filter(|pem| pem.starts_with(b"-----BEGIN")).unwrap_or_default();
    let signature =
        SshSig::from_pem(pem).map_err(|error| format!("{SIGNATURE} is no SSH signature: {error}"))?;
    let key = PublicKey::from(signature.public_key().clone());
    key.verify(NAMESPACE, &manifest?, &signature).map_err(|_| {
        format!("{SIGNATURE} is not a signature of this {MANIFEST} in the namespace {NAMESPACE}")
    })?;
    let fingerprint = key.fingerprint(HashAlg::Sha256).to_string();
    let principals = signers.map(|Signers(all)| {
        let listed =
            all.iter().find(|(_, own)| own.key_data() == key.key_data()).map(|(names, _)| names.clone());
        listed
            .ok_or_else(|| format!("it is signed with the key {fingerprint}, which --signers does not allow"))
    });
    Ok(Some(Signed { principals: principals.transpose()?, fingerprint }))
}
