use muster_testkit::{File, Transcriber};
use reqwest::multipart::Form;

use crate::support::{answer, http, part};

#[tokio::test]
async fn a_recording_is_heard_only_under_the_name_of_a_known_format() {
    let transcriber = Transcriber::start().await;
    let transcribe = async |name: &str| {
        let file = part(&File { name: name.into(), ..File::voice("Hello") });
        let request = http().post(format!("{}/audio/transcriptions", transcriber.url())).bearer_auth(Transcriber::KEY);
        answer(request.multipart(Form::new().text("model", Transcriber::MODEL).part("file", file))).await
    };

    assert_eq!(transcribe("voice.oga").await["text"], "Hello");
    for name in ["voice", "voice.aac", "voice.opus"] {
        assert_eq!(transcribe(name).await["error"]["message"], "Invalid file format.");
    }
}
