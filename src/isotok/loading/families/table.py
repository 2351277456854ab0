"""The families: what each tokenizer class of transformers 5.27 builds from a bare vocabulary."""

from isotok.loading.families.family import BYTE_BPE, CHARACTER_BPE, UNIGRAM, WORDPIECE, Family

GENERIC = "sentencepiece"
"""transformers' generic class, which takes every fact from a tokenizer.model."""

_END = "<|endoftext|>"
_BRACKETS = {"unk": "[UNK]", "sep": "[SEP]", "pad": "[PAD]", "cls": "[CLS]", "mask": "[MASK]"}
_BRACKET_ENDS = _BRACKETS | {"bos": "[CLS]", "eos": "[SEP]"}
_PIECES = {"bos": "<s>", "eos": "</s>", "unk": "<unk>"}
_NO_BOS = {"sep": "</s>", "cls": "<s>", "unk": "<unk>", "pad": "<pad>"}
_NO_MASK = _NO_BOS | _PIECES
_FAIRSEQ = _NO_MASK | {"mask": "<mask>"}
_ANGLES = _FAIRSEQ | {"sep": "<sep>", "cls": "<cls>"}
_ENTITIES = {f"entity_{role}": f"[{role.upper()}]" for role in ("unk", "pad", "mask", "mask2")}
_T5_TOKENS = {"eos": "</s>", "unk": "<unk>", "pad": "<pad>"}

_PREFIX, _NO_PREFIX = {"add_prefix_space": True}, {"add_prefix_space": False}
_PADS_LEFT = {"padding_side": "left"}
_TYPE_IDS = {"model_input_names": ["input_ids", "token_type_ids", "attention_mask"]}
# Without `do_lower_case`, the vocabulary shows whether the model knows capitals.
_BERT_SETTINGS = {"do_lower_case": None, "strip_accents": None, "tokenize_chinese_chars": True}

_BERT_ENDS = "cls A sep | cls A sep B:1 sep:1"
_FAIRSEQ_ENDS = "bos A eos | bos A eos eos B eos"
_MBART_25 = (
    "ar_AR cs_CZ de_DE en_XX es_XX et_EE fi_FI fr_XX gu_IN hi_IN it_IT ja_XX kk_KZ ko_KR lt_LT"
    " lv_LV my_MM ne_NP nl_XX ro_RO ru_RU si_LK tr_TR vi_VN zh_CN"
)
_MBART_50 = _MBART_25 + (
    " af_ZA az_AZ bn_IN fa_IR he_IL hr_HR id_ID ka_GE km_KH mk_MK ml_IN mn_MN mr_IN pl_PL ps_AF"
    " pt_XX sv_SE sw_KE ta_IN te_IN th_TH tl_XX uk_UA ur_PK xh_ZA gl_ES sl_SI"
)

_GPT2 = Family(
    BYTE_BPE,
    "vocab.json",
    {"bos": _END, "eos": _END, "unk": _END},
    _NO_PREFIX,
    pre_tokenizer="gpt2_words",
    decoder="bytes",
)
_ROBERTA = _GPT2._replace(
    tokens=_FAIRSEQ, settings=_NO_PREFIX | {"trim_offsets": True}, ends="roberta cls sep"
)
_QWEN2 = _GPT2._replace(
    tokens={"eos": _END, "unk": _END, "pad": _END},
    normalizer="nfc",
    pre_tokenizer="qwen2_words bytes",
)
_OPENAI_GPT = Family(
    CHARACTER_BPE,
    "vocab.json",
    {"unk": "<unk>"},
    normalizer="bert_uncased",
    pre_tokenizer="bert",
    decoder="word_ends",
    word_end="</w>",
)
_BERT = Family(
    WORDPIECE,
    "vocab.txt",
    _BRACKETS,
    _BERT_SETTINGS | _TYPE_IDS,
    "bert",
    "bert",
    "wordpiece",
    ends=_BERT_ENDS,
)
_LLAMA = Family(
    CHARACTER_BPE,
    ".model",
    _PIECES,
    {"add_prefix_space": None, "legacy": False} | _PADS_LEFT,
    pre_tokenizer="llama_marks",
    decoder="pieces unprefix",
)
_GEMMA = Family(
    CHARACTER_BPE,
    ".model",
    {"bos": "<bos>", "eos": "<eos>", "unk": "<unk>", "pad": "<pad>", "mask": "<mask>"},
    _PADS_LEFT,
    normalizer="marks",
    decoder="pieces",
)
_REFORMER = Family(
    CHARACTER_BPE,
    ".model",
    {"eos": "</s>", "unk": "<unk>"},
    normalizer="charsmap one_space",
    without_charsmap="",
    pre_tokenizer="marks",
    decoder="marks",
)
_UNIGRAM = Family(UNIGRAM, ".model", {}, {}, "charsmap", "whitespace marks", "marks")
_T5 = _UNIGRAM._replace(
    tokens=_T5_TOKENS, ends="A eos | A eos B eos", last="*sentinels", special="*sentinels"
)
_ALBERT = _UNIGRAM._replace(
    tokens=_BRACKET_ENDS | {"unk": "<unk>", "pad": "<pad>"},
    settings=_PREFIX | {"do_lower_case": True, "keep_accents": False},
    normalizer="quotes accents case charsmap",
    ends=_BERT_ENDS,
)
_XLM_ROBERTA = _UNIGRAM._replace(
    tokens=_FAIRSEQ,
    settings=_PREFIX,
    ends=_FAIRSEQ_ENDS,
    first="bos pad eos unk",
    replaced=3,
    last="mask",
)
_MBART = _XLM_ROBERTA._replace(
    settings={"src_lang": "en_XX"},
    normalizer="charsmap strip_end one_mark",
    ends="A eos src_lang | A B eos src_lang",
    last=f"{_MBART_25} mask",
    special=_MBART_25,
    mask_takes_space=True,
)

FAMILIES = {
    GENERIC: Family(None, ".model", {}, {"legacy": True}, "as_file", "as_file", "as_file"),
    # vocab.json and merges.txt
    "gpt2": _GPT2,
    "gpt-neox": _GPT2._replace(tokens={**_GPT2.tokens, "pad": "<|padding|>"}, normalizer="nfc"),
    "qwen2": _QWEN2,
    "qwen3.5": _QWEN2._replace(pre_tokenizer="qwen3.5_words bytes"),
    "cohere": _GPT2._replace(
        tokens={role: f"<{role.upper()}>" for role in ("unk", "sep", "pad", "cls")}
        | {"bos": "<BOS_TOKEN>", "eos": "<|END_OF_TURN_TOKEN|>", "mask": "<MASK_TOKEN>"},
        settings=_NO_PREFIX | _PADS_LEFT,
        normalizer="nfc",
        pre_tokenizer="digits gpt2_words",
    ),
    "whisper": _GPT2._replace(
        settings=_NO_PREFIX | {"language": None, "task": None, "predict_timestamps": False},
        ends="*whisper_prompt A eos | *whisper_prompt A B:1 eos:1",
    ),
    "roberta": _ROBERTA,
    "layoutlmv3": _ROBERTA._replace(settings=_PREFIX),
    "luke": _ROBERTA._replace(
        tokens=_FAIRSEQ | {"entity_1": "<ent>", "entity_2": "<ent2>"} | _ENTITIES,
        settings=_NO_PREFIX,
    ),
    "markuplm": _GPT2._replace(
        tokens=_FAIRSEQ,
        settings=_NO_PREFIX | _TYPE_IDS,
        ends="cls A sep | cls A sep B sep",
        mask_takes_space=True,
    ),
    "blenderbot": _GPT2._replace(tokens=_FAIRSEQ, settings=_PREFIX, mask_takes_space=True),
    "deberta": _GPT2._replace(
        tokens=_BRACKET_ENDS,
        settings=_NO_PREFIX | _TYPE_IDS,
        ends="cls A sep | cls A sep sep B sep",
    ),
    "clip": Family(
        BYTE_BPE,
        "vocab.json",
        {"bos": "<|startoftext|>", "eos": _END, "unk": _END, "pad": _END},
        {},
        "nfc one_blank lowercase",
        "clip_words gpt2_words",
        "bytes spaced_word_ends",
        ends="roberta_untrimmed bos eos",
        word_end="</w>",
    ),
    "openai-gpt": _OPENAI_GPT,
    "herbert": _OPENAI_GPT._replace(
        tokens=_NO_BOS | {"mask": "<mask>"}, normalizer="bert_cased", ends=_BERT_ENDS
    ),
    # vocab.txt
    "bert": _BERT,
    "distilbert": _BERT._replace(settings=_BERT_SETTINGS),
    "funnel": _BERT._replace(
        tokens=_ANGLES,
        settings=_BERT_SETTINGS | {"clean_text": True},
        ends="cls:2 A sep | cls:2 A sep B:1 sep:1",
    ),
    "mpnet": _BERT._replace(
        tokens=_FAIRSEQ | {"unk": "[UNK]"},
        settings=_BERT_SETTINGS,
        ends="roberta cls sep",
        mask_takes_space=True,
    ),
    "splinter": _BERT._replace(
        tokens=_BRACKETS | {"question": "[QUESTION]"},
        settings=_BERT_SETTINGS,
        ends="cls A sep | cls A question . sep B:1 sep:1",
    ),
    # A BPE .model
    "llama": _LLAMA,
    "code-llama": _LLAMA._replace(
        tokens=_PIECES
        | {"prefix": "▁<PRE>", "middle": "▁<MID>", "suffix": "▁<SUF>", "eot": "▁<EOT>"}
        | {"fill": "<FILL_ME>"},
        settings={"add_prefix_space": None, "add_bos_token": True} | _PADS_LEFT,
    ),
    "gemma": _GEMMA,
    "siglip2": _GEMMA._replace(normalizer="lowercase marks"),
    "ergo": _GEMMA._replace(
        tokens={"bos": "<bos>", "eos": "<ctrl100>", "unk": "<unk>", "pad": "<pad>"},
        user_pieces={"normalized": True},
    ),
    "reformer": _REFORMER._replace(user_pieces={"special": True}),
    "tipsv2": _REFORMER._replace(
        tokens={"unk": "<unk>", "pad": "<pad>"},
        settings={"do_lower_case": True},
        normalizer="case charsmap",
        without_charsmap=None,
        pre_tokenizer="whitespace marks",
        decoder="marks byte_pieces",
    ),
    "nllb": _REFORMER._replace(
        tokens=_FAIRSEQ,
        settings={"src_lang": "eng_Latn", "legacy_behaviour": False},
        ends="src_lang A eos | src_lang A B eos",
        first="bos pad eos unk",
        replaced=3,
        mask_takes_space=True,
    ),
    # A Unigram .model
    "t5": _T5,
    "videoprism": _T5._replace(ends=""),
    "udop": _T5._replace(
        tokens=_T5_TOKENS | {"sep": "</s>"},
        normalizer="charsmap strip_end one_mark",
        last="",
        special="",
    ),
    "pegasus": _UNIGRAM._replace(
        tokens=_T5_TOKENS | {"mask": "<mask_2>"},
        normalizer="charsmap one_space",
        without_charsmap="no_newlines one_space",
        pre_tokenizer="marks",
        ends="A eos | A B eos",
        first="pad eos <mask_1> <mask_2> *unknowns:-100",
        replaced=2,
        special="<mask_1> *unknowns",
    ),
    "albert": _ALBERT,
    "xlnet": _ALBERT._replace(
        tokens=_ANGLES,
        settings={"do_lower_case": False} | _PADS_LEFT,
        ends="A sep cls:2 | A sep B:1 sep:1 cls:2",
        mask_takes_space=True,
    ),
    "big-bird": _UNIGRAM._replace(
        tokens=_BRACKETS | _PIECES | {"pad": "<pad>"},
        settings=_PREFIX,
        normalizer="no_last_spaces one_mark",
        pre_tokenizer="marks",
        ends=_BERT_ENDS,
        mask_takes_space=True,
    ),
    "deberta-v2": _UNIGRAM._replace(
        tokens=_BRACKET_ENDS,
        settings=_PREFIX | _TYPE_IDS | {"do_lower_case": False, "split_by_punct": False},
        normalizer="case charsmap strip_end one_space",
        without_charsmap="case plain_spaces nfc strip_end",
        pre_tokenizer="punctuation deberta_marks",
        decoder="deberta_marks",
        ends=_BERT_ENDS,
    ),
    "xlm-roberta": _XLM_ROBERTA,
    "layoutxlm": _XLM_ROBERTA._replace(
        normalizer="charsmap strip_end one_mark",
        pre_tokenizer="marks",
        ends="cls A sep | cls A sep sep B sep",
        mask_takes_space=True,
    ),
    "camembert": _XLM_ROBERTA._replace(
        first="<s>NOTUSED pad </s>NOTUSED unk <unk>NOTUSED:-100", replaced=1, mask_takes_space=True
    ),
    "mbart": _MBART,
    "mbart50": _MBART._replace(
        tokens=_NO_BOS | {"eos": "</s>", "mask": "<mask>"},
        normalizer="charsmap strip_end one_space",
        pre_tokenizer="marks",
        ends="src_lang A eos | src_lang A B eos",
        first="cls pad eos unk",
        last=f"{_MBART_50} mask",
        special=_MBART_50,
    ),
    # From a bare vocabulary these classes do not build what their models were trained with.
    "fnet": Family(UNIGRAM, None, _ALBERT.tokens),
    "rembert": Family(UNIGRAM, None, _ALBERT.tokens),
    "barthez": Family(UNIGRAM, None, _FAIRSEQ),
    "mluke": Family(
        UNIGRAM, None, _FAIRSEQ | {"entity_1": "▁<ent>", "entity_2": "▁<ent2>"} | _ENTITIES
    ),
    "xglm": Family(UNIGRAM, None, _NO_MASK),
    "lasr": Family(UNIGRAM, None, _T5_TOKENS, special="*sentinels"),
    "seamless-m4t": Family(CHARACTER_BPE, None, _NO_MASK),
    "nougat": Family(BYTE_BPE, None, _PIECES | {"pad": "<pad>"}),
    "esmc": Family(
        CHARACTER_BPE,
        None,
        {"bos": "<cls>", "eos": "<eos>", "cls": "<cls>", "chain_break": "|"}
        | {"unk": "<unk>", "pad": "<pad>", "mask": "<mask>"},
    ),
}
