"""Which column of a GWAS file holds what, from its header and the user's `columns:`."""

import re
from collections.abc import Mapping, Sequence

from surgepic.errors import InputError, suggestion

IGNORE = "none"
FALSE = r"^(f|false|0|0\.0)$"

# The values by which each tool marks a result as failed. SAIGE's newer Is.SPA is not among these
# columns, since it is also false wherever no correction was needed.
FAILURES = {
    "errcode": ".",  # PLINK 2
    "is_spa_converge": FALSE,  # SAIGE
    "converge": FALSE,  # fastGWA-GLMM
    "low_confidence_variant": r"^(t|true|1|1\.0)$",  # Neale lab
    "extra": "TEST_FAIL",  # REGENIE
    "filter": ".",  # VCF
}
# Headers are compared as `header_key` spells them. The first alias that is present wins.
ALIASES = {
    "variant_id": "hm_rsid rsid rs_id rsids rs rs_number snp id markername snpid snp_id markerid "
    "marker variant_id variant name",
    "chrom": "hm_chrom chrom chr chromosome",
    # GENPOS is REGENIE's position but BOLT-LMM's genetic distance, so BP must come before it.
    "pos": "hm_pos pos bp base_pair_location position ps pos_b37 pos_b38 genpos",
    "effect_allele": "hm_effect_allele effect_allele effectallele ea tested_allele coded_allele",
    "other_allele": "hm_other_allele other_allele otherallele nea oa non_effect_allele "
    "noneffect_allele noncoded_allele non_coded_allele",
    "effect_allele_frequency": "hm_effect_allele_frequency effect_allele_frequency eaf "
    "effect_allele_freq freq_tested_allele coded_af af frq freq",
    "other_allele_frequency": "other_allele_frequency",
    "minor_allele_frequency": "minor_allele_frequency maf minor_af",
    "minor_allele": "minor_allele",
    "beta": "hm_beta beta effect b es logor log_or log_odds effect_size",
    "odds_ratio": "hm_odds_ratio odds_ratio or hazard_ratio",
    "se": "se standard_error stderr sebeta se_beta log(or)_se stderrlogor",
    "z": "z zscore z_score z_stat t_stat gc_zscore ez stat",
    # BOLT-LMM's BETA and SE belong to its infinitesimal model.
    "p": "p p_value pval pvalue p_val gc_pvalue p_wald p_bolt_lmm_inf p_bolt_lmm",
    "neg_log10_p": "neg_log10_p neg_log_10_p_value mlogp log10p log10_p lp log(p)",
    "n": "n obs_ct nmiss n_total totalsamplesize samplesize sample_size n_analyzed n_samples "
    "n_complete_samples ss weight",
    "n_cases": "n_cases n_case ncases ncase ncas nca",
    "n_controls": "n_controls n_control n_ctrl ncontrols ncontrol ncon nco",
    "n_effective": "neff n_eff",
    # Not R2, which in PLINK's output is the variance explained.
    "info": "info impinfo info_score imputationinfo imputation_info imputation_quality "
    "imputation_r2 mach_r2 mach_rsq rsq si",
    "test": "test",
    "flag": " ".join(FAILURES),
}
# Columns that tools name by place, as (effect allele, other allele), in order of trust.
ALLELE_PAIRS = [("a1", "a2"), ("a1", "a0"), ("allele1", "allele0"), ("allele1", "allele2")]
REFERENCE_PAIR = ("alt", "ref")
# These only give the other allele, as some tools call the effect allele the reference.
SPELT_OUT_PAIRS = [
    (f"{alt}_allele", f"{ref}_allele")
    for alt in ("alternative", "alternate", "alt")
    for ref in ("reference", "ref")
]
# A frequency named after an allele column is that allele's, whichever role the column has.
FREQUENCY_OF = {
    "a1": "a1freq a1_freq af1 freq1 freq_a1 frq_a1 frq_u fcon f_u",
    "a2": "a2freq a2_freq af2 freq2 freq_a2 frq_a2",
    "allele1": "a1freq freq1 af_allele1",
    "allele2": "af_allele2",
    "ea": "fcon frq_u f_u",
    "alt": "af_alt alt_af alt_freq",
    "ref": "af_ref ref_af ref_freq",
}
# A column so named may be the effect allele, even beside a pair that usually settles it.
RIVAL_ALLELE = r"(eff|effect|test|tested|coded|coding|counted|assessed|risk|inc|increasing)_?allele"
SAIGE_MARKS = {"af_allele2", "ac_allele2"}
METAL_MARKS = {"markername", "direction", "freq1", "weight"}
NEALE_MARKS = {"variant", "minor_allele", "n_complete_samples"}
# MungeSumstats counts A2. It starts with these columns, and passes on or adds the marked ones.
MUNGED_START = ["snp", "chr", "bp", "a1", "a2"]
MUNGED_MARK = r"lp|end|filter|flipped|imputation_(snp|bp|a1|a2|z_score\w*|beta|se|n)"
FREQUENCIES = ("effect_allele_frequency", "other_allele_frequency", "minor_allele_frequency")
ALTERNATIVES = [FREQUENCIES, ("p", "neg_log10_p")]
TEXT_ROLES = {"variant_id", "chrom", "effect_allele", "other_allele", "ref", "alt"}
TEXT_ROLES |= {"minor_allele", "test", "flag"}
EFFECTS = ("beta", "odds_ratio", "z")
DIRECTED = ("effect_allele", "other_allele", "effect_allele_frequency", *EFFECTS)


def header_key(name: str) -> str:
    """A header in lower case with underscores, less the sample size that PGC files append."""
    key = re.sub(r"[\s.-]+", "_", name.strip().lstrip("#").lower())
    return re.sub(r"^(frq_[au])_\d+$", r"\1", key)


def is_id_column(name: str) -> bool:
    return header_key(name) in ALIASES["variant_id"].split()


def choose_columns(header: Sequence[str], given: Mapping[str, str], path: str) -> dict[str, str]:
    """The file's column for each role that it fills.

    Without `other_allele`, the roles `ref` and `alt` name the columns to take it from. An
    allele's role may name a column of IDs such as 1:500:REF:ALT.
    """
    names = {header_key(name): name for name in header}
    names |= {header_key(name): name for name in reversed(header)}  # in order, and the first wins
    ignored = [role for role, name in given.items() if name == IGNORE]
    chosen = {role: _find(name, header, path) for role, name in given.items() if name != IGNORE}
    free = {key: name for key, name in names.items() if name not in chosen.values()}
    # IDs stay IDs where they also give an allele.
    free |= {key: name for key, name in names.items() if is_id_column(key)}
    harmonised = chosen.get("effect_allele", names.get("hm_effect_allele", "")).startswith("hm_")
    # A named column displaces the alternatives that the header also offers.
    displaced = {*(EFFECTS[:2] if chosen.keys() & EFFECTS else ()), *ignored}
    displaced |= {role for group in ALTERNATIVES if chosen.keys() & group for role in group}
    displaced |= {"n"} if chosen.keys() & {"n_cases", "n_controls"} else set()
    for role, aliases in ALIASES.items():
        present = [key for key in aliases.split() if key in free]
        if role in DIRECTED:
            # The GWAS Catalog's hm_ columns may count the other allele than those beside them.
            present = [key for key in present if key.startswith("hm_") == harmonised]
        if present and role not in chosen and role not in displaced:
            chosen[role] = free[present[0]]
    chosen |= _allele_columns(chosen, names, path)
    if "ref" in chosen:
        chosen.pop("other_allele", None)
    if not (chosen.keys() | displaced) & {"effect_allele_frequency", "other_allele_frequency"}:
        chosen |= _frequency_of_allele(chosen, free)
    _require_enough(chosen, header, path)
    _refuse_confusion(chosen, given, header, path)
    return chosen


def _find(name: str, header: Sequence[str], path: str) -> str:
    alike = [column for column in header if header_key(column) == header_key(name)]
    if not alike:
        fix = suggestion(name, list(header))
        raise InputError(f"{path}: `columns` names '{name}', which is not in the header. {fix}")
    return name if name in alike else alike[0]


def _allele_columns(chosen: dict[str, str], names: dict[str, str], path: str) -> dict[str, str]:
    effect, other = (header_key(chosen.get(role, "")) for role in DIRECTED[:2])
    sites = [pair for pair in [REFERENCE_PAIR, *SPELT_OUT_PAIRS] if set(pair) <= names.keys()]
    if effect and other:
        # The effect allele may be either of a site's two, so neither is always the other.
        sites = [pair for pair in sites if other in pair and effect not in pair]
        return {"ref": names[sites[0][1]], "alt": names[sites[0][0]]} if sites else {}
    if is_id_column(effect):
        return {"other_allele": chosen["effect_allele"]}
    pairs = [pair for pair in [*ALLELE_PAIRS, REFERENCE_PAIR] if set(pair) <= names.keys()]
    for pair in pairs:
        for first, second in (pair, pair[::-1]):
            if effect == first or other == second:
                return {"effect_allele": names[first], "other_allele": names[second]}
    if ((pairs or sites) and effect) or ("a1" in names and pairs == [REFERENCE_PAIR]):
        # As in PLINK 2, where the tested allele is REF for some variants and ALT for others.
        alt, ref = (names[key] for key in (pairs or sites)[-1])
        return {"effect_allele": names[effect or "a1"], "ref": ref, "alt": alt}
    if pairs and not other:
        effect, other = _convention(pairs[0], names, path)
        return {"effect_allele": names[effect], "other_allele": names[other]}
    if names.keys() >= NEALE_MARKS and not other:
        return {"effect_allele": names[effect or "variant"], "other_allele": names["variant"]}
    return {"effect_allele": names["a1"]} if "a1" in names and other != "a1" and not effect else {}


def _convention(pair: tuple[str, str], names: dict[str, str], path: str) -> tuple[str, str]:
    first, second = pair
    if rivals := [key for key in names if re.fullmatch(RIVAL_ALLELE, key)]:
        second = rivals[0]
    elif pair == ("allele1", "allele2"):
        saige, metal = bool(SAIGE_MARKS & names.keys()), bool(METAL_MARKS & names.keys())
        if saige != metal:
            return (second, first) if saige else pair
    else:
        counted = [one for one in pair if names.keys() & FREQUENCY_OF.get(one, "").split()]
        munged = list(names)[:5] == MUNGED_START and not counted
        munged &= any(re.fullmatch(MUNGED_MARK, key) for key in names)
        if counted != [second] and not munged:
            return pair
    raise InputError(
        f"{path}: the header leaves open whether the effects are for {names[first]} or for "
        f"{names[second]}, and tools differ. Look it up in the study's notes, then add "
        f"`columns: {{effect_allele: {names[first]}}}` or "
        f"`columns: {{effect_allele: {names[second]}}}` to the trait."
    )


def _frequency_of_allele(chosen: dict[str, str], free: dict[str, str]) -> dict[str, str]:
    for allele in ("effect_allele", "other_allele"):
        column = header_key(chosen.get(allele, ""))
        column = "ea" if column in ALIASES["effect_allele"].split()[1:] else column
        for key in FREQUENCY_OF.get(column, "").split():
            if key in free:
                return {f"{allele}_frequency": free[key]}
    return {}


def _refuse_confusion(
    chosen: dict[str, str], given: Mapping[str, str], header: Sequence[str], path: str
) -> None:
    texts = {chosen[role] for role in chosen.keys() & TEXT_ROLES}
    for role, name in chosen.items():
        if role not in TEXT_ROLES and name in texts:
            raise InputError(f"{path}: {name} cannot be both text and {role}. Correct `columns`.")
        alike = [column for column in header if header_key(column) == header_key(name)]
        if len(set(alike)) > 1 and role in ALIASES and role not in given:
            raise InputError(
                f"{path}: {' and '.join(alike)} could each be the {role}. Choose one, as in "
                f"`columns: {{{role}: {name}}}`."
            )
    directed = [chosen[role] for role in DIRECTED if role in chosen]
    if "hm_effect_allele" in header and len({name.startswith("hm_") for name in directed}) > 1:
        raise InputError(
            f"{path}: {', '.join(directed)} mix the hm_ columns with the study's own, which may "
            "count the other allele. Under `columns`, name the effect allele of the same kind."
        )


def _require_enough(chosen: dict[str, str], header: Sequence[str], path: str) -> None:
    roles = chosen.keys()
    needs = {
        "variant_id": (
            "variant_id" in roles or {"chrom", "pos"} <= roles,
            "variant IDs, or chromosomes and positions",
        ),
        "effect_allele": ("effect_allele" in roles, "the effect allele"),
        # PLINK 1's regressions name only the tested allele.
        "other_allele": (roles & {"other_allele", "ref", "test"}, "the other allele"),
        "beta": (roles & EFFECTS, "a signed effect (beta, odds ratio or z)"),
        "se": (roles & {"se", "z", "p", "neg_log10_p"}, "a standard error, z or p-value"),
    }
    lacking = {role: what for role, (met, what) in needs.items() if not met}
    if lacking:
        fix = ", ".join(f"{role}: NAME" for role in lacking)
        in_ids = " For an allele, that may be the column of IDs such as 1:500:OTHER:EFFECT."
        raise InputError(
            f"{path}: no column is recognised as {', nor as '.join(lacking.values())}. The header "
            f"has {', '.join(header[:30])}. Add what is missing to the file, or name it in the "
            f"trait, as in `columns: {{{fix}}}`.{in_ids * ('other_allele' in lacking)}"
        )
