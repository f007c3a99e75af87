//! TLS and SASL, on a second listener of the broker that the tests share.

use std::{fs, process::Command, sync::LazyLock};

use tempfile::NamedTempFile;

use crate::{
    broker::{Broker, Topics, free_port},
    line,
    process::Run,
    records,
};

const PASSWORD: &str = "correct-horse";

pub struct Shared {
    pub broker: Broker,
    secure_address: String,
    certificate: String,
}

pub fn shared() -> &'static Shared {
    static SHARED: LazyLock<Shared> = LazyLock::new(start);
    &SHARED
}

fn start() -> Shared {
    let mut openssl = Command::new("openssl");
    openssl.args("req -x509 -newkey rsa:2048 -noenc -keyout - -days 2 -subj /CN=127.0.0.1".split(' '));
    let pem = Run::of(openssl.args(["-addext", "subjectAltName=IP:127.0.0.1"]), b"").succeeded().stdout;
    let (key, certificate) = pem.split_at(pem.find("-----BEGIN CERTIFICATE").unwrap());
    let (secure, controller) = (free_port(), free_port());
    let broker = Broker::start(|port| {
        let login = "org.apache.kafka.common.security.plain.PlainLoginModule";
        vec![
            format!(
                "listeners=CLIENT://127.0.0.1:{port},SECURE://127.0.0.1:{secure},CONTROLLER://127.0.0.1:{controller}"
            ),
            format!("controller.quorum.voters=1@127.0.0.1:{controller}"),
            "listener.security.protocol.map=CLIENT:PLAINTEXT,SECURE:SASL_SSL,CONTROLLER:PLAINTEXT".to_owned(),
            "sasl.enabled.mechanisms=PLAIN".to_owned(),
            format!(r#"listener.name.secure.plain.sasl.jaas.config={login} required user_library="{PASSWORD}";"#),
            "ssl.keystore.type=PEM".to_owned(),
            format!("ssl.keystore.key={}", key.replace('\n', " ")),
            format!("ssl.keystore.certificate.chain={}", certificate.replace('\n', " ")),
        ]
    });
    Shared { broker, secure_address: format!("127.0.0.1:{secure}"), certificate: certificate.to_owned() }
}

/// Secure topics, and a file of properties as Windows saves it.
fn with_password(password: &str) -> (Topics, [NamedTempFile; 2]) {
    let [authority, config] = [(); 2].map(|()| NamedTempFile::new().unwrap());
    fs::write(&authority, &shared().certificate).unwrap();
    let properties = format!(
        "\u{feff}# Our cluster\nsecurity.protocol = SASL_SSL\nssl.ca.location={}\n\nsasl.mechanism=PLAIN\n\
         sasl.username=library\nsasl.password={password}\n",
        authority.path().display()
    );
    fs::write(&config, properties.replace('\n', "\r\n")).unwrap();
    (Topics { address: shared().secure_address.clone(), prefix: "secure".to_owned() }, [authority, config])
}

#[test]
fn a_pipeline_runs_over_tls_with_a_password_that_reaches_no_log() {
    let (topics, files) = with_password(PASSWORD);
    let config = ["--kafka-config", files[1].path().to_str().unwrap()];
    let with_config = |arguments: &[&'static str]| [arguments, &config].concat();

    topics.run(&with_config(&["topics", "create", "--partitions", "1"]));
    topics.pipe(&line("a", "Nothing to link."), &with_config(&["ingest", "-", "--at", "rank"]));
    let worker =
        topics.worker(&with_config(&["--stages", "rank", "--log-level", "debug", "-X", "debug=conf,security"]));
    Topics { address: shared().broker.address.clone(), ..topics.clone() }.drain();

    assert!(records(&topics.run(&with_config(&["export"])).stdout).keys().eq(["a"]));
    let log = worker.stop();
    assert!(log.contains("sasl.password") && !log.contains(PASSWORD), "{log}");
}

#[test]
fn errors_name_the_cause_and_never_the_password() {
    let (topics, files) = with_password("battery-staple");
    for (arguments, cause) in [
        (["--kafka-config", files[1].path().to_str().unwrap()], "Authentication failed"),
        (["-X", "sasl.pasword=battery-staple"], "No such configuration property"),
        (["-X", "sasl.password battery-staple=="], "written NAME=VALUE"),
        (["-X", "enable.auto.commit=true"], "`enable.auto.commit` cannot be set"),
    ] {
        let run = Run::of(topics.command(&["topics", "status"]).args(arguments), b"").failed_with(cause);
        assert!(!run.stderr.contains("battery"), "{}", run.stderr);
    }
}
