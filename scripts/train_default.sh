#!/usr/bin/env bash
# Trains the model `default` from nothing, as its card describes. Run again, it goes on where it stopped.
set -euo pipefail

if (($# < 6)); then
    echo "usage: $0 RECENT OLDER AI VALID OUT LUCKYJ_NAME [options for each sakiyomi train]" >&2
    exit 2
fi
recent=$1 older=$2 ai=$3 valid=$4 out=$5 luckyj=$6
options=("${@:7}")

stage() {
    local run=$out/$1
    if [[ -e $run/model.onnx ]]; then
        echo "$run is done"
    elif [[ -e $run/run.json ]]; then
        sakiyomi train -o "$run" --resume
    else
        sakiyomi train "${@:2}" --valid "$valid" -o "$run" "${options[@]}"
    fi
}

# The last stage mixes LuckyJ's games with the recent ones. Packing them first shows a wrong name at once.
sakiyomi pack "$ai" --player "$luckyj" -o "$out/luckyj-games"

stage first "$recent" --recipe cpu
stage second "$recent" --recipe cpu-more --init "$out/first"
stage third "$older" --recipe cpu-older --init "$out/second"
stage default "$recent" "$out/luckyj-games" --recipe cpu-last --init "$out/third" \
    --set "data.players=$luckyj" --set data.players_share=0.15
