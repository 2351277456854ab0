"""The names under which configs ask for each family, as of transformers 5.27."""

from isotok.loading.families.table import GENERIC

CLASSES = {
    GENERIC: "TokenizersBackend PreTrained Bloom Parakeet MistralCommonBackend",
    "gpt2": "GPT2 CodeGen",
    "gpt-neox": "GPTNeoX",
    "qwen2": "Qwen2",
    "qwen3.5": "Qwen3_5",
    "cohere": "Cohere",
    "whisper": "Whisper",
    "roberta": "Roberta Bart LED Longformer Mvp",
    "layoutlmv3": "LayoutLMv3",
    "luke": "Luke",
    "markuplm": "MarkupLM",
    "blenderbot": "Blenderbot",
    "deberta": "Deberta",
    "clip": "CLIP",
    "openai-gpt": "OpenAIGPT",
    "herbert": "Herbert",
    "bert": (
        "Bert ConvBert DPRContextEncoder DPRQuestionEncoder Electra LayoutLM LayoutLMv2 Lxmert"
        " MobileBert Realm RetriBert SqueezeBert"
    ),
    "distilbert": "DistilBert DPRReader",
    "funnel": "Funnel",
    "mpnet": "MPNet",
    "splinter": "Splinter",
    "llama": "Llama",
    "code-llama": "CodeLlama",
    "gemma": "Gemma",
    "siglip2": "Siglip2",
    "ergo": "Ergo",
    "reformer": "Reformer",
    "tipsv2": "Tipsv2",
    "nllb": "Nllb",
    "t5": "T5 MT5",
    "videoprism": "VideoPrism",
    "udop": "Udop",
    "pegasus": "Pegasus",
    "albert": "Albert",
    "fnet": "FNet",
    "rembert": "RemBert",
    "xlnet": "XLNet",
    "big-bird": "BigBird",
    "deberta-v2": "DebertaV2",
    "xlm-roberta": "XLMRoberta",
    "layoutxlm": "LayoutXLM",
    "camembert": "Camembert",
    "mbart": "MBart",
    "mbart50": "MBart50",
    "barthez": "Barthez",
    "mluke": "MLuke",
    "xglm": "XGLM",
    "lasr": "Lasr",
    "seamless-m4t": "SeamlessM4T",
    "nougat": "Nougat",
    "esmc": "Esmc",
}
"""By family, without `Tokenizer` and `Fast`."""

MODEL_TYPES = {
    GENERIC: (
        "EvollaModel arctic aria beam bigbird_pegasus canary chatlm cohere_asr ernie4_5"
        " ernie4_5_moe flex_olmo fuyu glm glm4 glm4_moe glm4_moe_lite glm4v glm4v_moe glm_image"
        " glmasr got_ocr2 gpt_bigcode gradium_phonon_tts granite granite_speech5_ctc granitemoe"
        " granitemoehybrid granitemoeshared h2ovl_chat hyperclovax hyperclovax_vlm internlm2"
        " internlm3 iquestcoder jamba kimi_k25 kimi_linear kosmos-2 llava llava_next"
        " mimo_v2_flash minicpm3 minicpm_ocr minicpmv minicpmv4_6 minicpmv4_7 minimax_m2"
        " ministral ministral3 mistral mistral3 mistral_large4 mixtral modernbert"
        " modernbert-decoder molmo molmo2 nemo_speechlm nemotron nemotron3_5_asr"
        " nemotron_asr_streaming nvfp4 nystromformer olmo2 olmo3 olmo_hybrid omniasr omniasr_ctc"
        " opencua openvla paddleocr_vl parakeet_ctc parakeet_rnnt parakeet_tdt pegasus_x"
        " persimmon phi3 phi3_v phimoe pix2struct pixtral pocket_tts smolvlm stablelm step3_vl"
        " umt5 vipllava voxtral voxtral_realtime xlm-roberta-xl"
    ),
    "gpt2": (
        "blip-2 codegen dbrx emu3 gpt2 gpt_neo gptj hyperclovax_vision_v2 instructblip"
        " instructblipvideo jais2 opt phi starcoder2"
    ),
    "gpt-neox": "falcon_mamba gpt_neox mamba mamba2 mpt olmo olmoe rwkv xlstm",
    "qwen2": (
        "audioflamingo3 colqwen2 cosmos3_omni dots3_note fun_asr_nano hunyuan_vl internvl"
        " lighton_ocr llava_onevision1_5 moss_transcribe_diarize ovis2 qianfan_ocr qwen2"
        " qwen2_5_omni qwen2_5_vl qwen2_audio qwen2_moe qwen2_vl qwen3 qwen3_asr qwen3_moe"
        " qwen3_next qwen3_omni_moe qwen3_vl qwen3_vl_moe vibevoice"
    ),
    "qwen3.5": (
        "qwen3_5 qwen3_5_moe qwen3_5_moe_text qwen3_5_text qwen4 qwen4_exp qwen4_moe"
        " qwen4_moe_text qwen4_text"
    ),
    "cohere": "aya_vision cohere cohere2",
    "whisper": "whisper",
    "roberta": (
        "bart bridgetower clap data2vec-text florence2 ibert led lilt longformer mra mvp"
        " roberta roberta-prelayernorm"
    ),
    "layoutlmv3": "layoutlmv3",
    "luke": "luke",
    "markuplm": "markuplm",
    "blenderbot": "blenderbot",
    "deberta": "deberta",
    "clip": (
        "aimv2 clip clipseg groupvit omdet-turbo oneformer owlv2 owlvit sam3 sam3_video xclip"
    ),
    "openai-gpt": "openai-gpt",
    "bert": (
        "align bark bert blip bros chinese_clip convbert distilbert dpr electra ernie flava git"
        " grounding-dino layoutlm layoutlmv2 lxmert megatron-bert mm-grounding-dino mobilebert"
        " nomic_bert squeezebert tvp vilt visual_bert"
    ),
    "funnel": "funnel",
    "mpnet": "mpnet",
    "splinter": "splinter",
    "llama": "idefics idefics2",
    "gemma": (
        "diffusion_gemma gemma gemma2 gemma3 gemma3_text gemma3n gemma3n_text recurrent_gemma"
        " shieldgemma2 t5gemma zaya"
    ),
    "siglip2": "siglip2",
    "ergo": "ergo",
    "reformer": "reformer",
    "tipsv2": "tipsv2",
    "nllb": "nllb-moe",
    "t5": "mt5 musicgen musicgen_melody switch_transformers t5",
    "videoprism": "videoprism",
    "udop": "udop",
    "pegasus": "pegasus",
    "albert": "albert yoso",
    "fnet": "fnet",
    "rembert": "rembert",
    "xlnet": "xlnet",
    "big-bird": "big_bird",
    "deberta-v2": "deberta-v2",
    "xlm-roberta": "gte jina_embeddings_v3 metaclip_2 trocr xlm-roberta xmod",
    "layoutxlm": "layoutxlm",
    "camembert": "camembert",
    "mbart": "mbart",
    "xglm": "xglm",
    "lasr": "lasr_ctc lasr_encoder",
    "seamless-m4t": "seamless_m4t seamless_m4t_v2",
    "nougat": "nougat pp_formulanet",
    "esmc": "esmc esmfold2",
}
"""Without the few that have no config class, which AutoTokenizer takes for unknown."""

PYTHON_TYPES = (
    "bartpho bert-generation bert-japanese bertweet biogpt blenderbot-small byt5 canine"
    " clvp cpm cpmant ctrl data2vec-audio dia esm fastspeech2_conformer flaubert fsmt"
    " gpt-sw3 gpt_neox_japanese hubert m2m_100 marian mgp-str myt5 perceiver phobert plbart"
    " prophetnet rag roc_bert roformer siglip speech_to_text speecht5 tapas unispeech"
    " unispeech-sat vits wav2vec2 wav2vec2-bert wav2vec2-conformer wav2vec2_phoneme xlm"
)
"""Types whose class does a part of its work in Python."""

MISNAMED_TYPES = (
    "arctic chatlm cohere_asr ernie4_5 ernie4_5_moe fuyu h2ovl_chat hyperclovax"
    " hyperclovax_vision_v2 hyperclovax_vlm internlm2 internlm3 iquestcoder jamba llava"
    " llava_next minicpm3 minicpmv minimax_m2 modernbert modernbert-decoder molmo molmo2"
    " nemotron nvfp4 opencua openvla paddleocr_vl phi3 phi3_v phimoe qwen2 qwen3_5"
    " qwen3_5_moe qwen3_5_moe_text qwen4_exp siglip2 smolvlm step3_vl vipllava"
)
"""Types whose published configs often name a class that does not fit."""

WORD_CUTTERS = "RoFormer roformer Cpm cpm"
"""Classes and types that cut words with a Python library, which their tokenizer.json leaves out."""


def family_of(class_name: str | None, model_type: str | None, has_code: bool) -> str | None:
    """The family of the class that AutoTokenizer picks, or None if isotok has none for it.

    `has_code` says that the config points to a class in the repository.
    """
    by_type = _owner(MODEL_TYPES, model_type)
    by_class = _owner(CLASSES, class_name and _stem(class_name))
    is_misnamed = _lists(MISNAMED_TYPES, model_type)
    if has_code:
        return by_class or (by_type if is_misnamed else None)
    if class_name is None:
        return by_type or (GENERIC if model_type and not _lists(PYTHON_TYPES, model_type) else None)
    return by_type if is_misnamed or by_type == GENERIC else by_class


def cuts_words_in_python(class_name: str | None, model_type: str | None) -> bool:
    return _lists(WORD_CUTTERS, _stem(class_name) if class_name else model_type)


def _stem(class_name: str) -> str:
    return class_name.removesuffix("Fast").removesuffix("Tokenizer")


def _lists(words: str, name: str | None) -> bool:
    return name in words.split()


def _owner(lists: dict[str, str], name: str | None) -> str | None:
    return next((family for family, words in lists.items() if _lists(words, name)), None)
