"""All the settings of a build: one section a stage."""

from gift.transforms import settings as stages


class Settings(stages.Section, frozen=True):
    ingest: stages.IngestSettings = stages.IngestSettings()
    decode: stages.DecodeSettings = stages.DecodeSettings()
    transcribe: stages.TranscribeSettings = stages.TranscribeSettings()
    embed: stages.EmbedSettings = stages.EmbedSettings()
    people: stages.PeopleSettings = stages.PeopleSettings()
    perceive: stages.PerceiveSettings = stages.PerceiveSettings()
    questions: stages.QuestionSettings = stages.QuestionSettings()
    propose: stages.ProposeSettings = stages.ProposeSettings()
    score: stages.ScoreSettings = stages.ScoreSettings()
    generate: stages.GenerateSettings = stages.GenerateSettings()
    endpoint: stages.EndpointSettings = stages.EndpointSettings()
    verify: stages.VerifySettings = stages.VerifySettings()
    select: stages.SelectSettings = stages.SelectSettings()
    shard: stages.ShardSettings = stages.ShardSettings()
    resources: stages.ResourceSettings = stages.ResourceSettings()
