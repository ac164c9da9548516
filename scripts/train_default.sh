#!/usr/bin/env bash
# Trains the model `default` into OUT/sixth, as its card describes. Run again, it goes on where it stopped.
set -euo pipefail

if (($# < 6)); then
    echo "usage: $0 RECENT OLDER AI VALID OUT LUCKYJ_NAME [options for each sakiyomi train]" >&2
    exit 2
fi
recent=$1 older=$2 ai=$3 valid=$4 out=$5 luckyj=$6
options=("${@:7}")

# A large archive always has a few bad logs. They give status 1, and the rest are stored.
pack() {
    local store=$out/$1-games
    sakiyomi pack "${@:2}" -o "$store" || [[ $? == 1 && -d $store ]]
}

stage() {
    local run=$out/$1
    if [[ -e $run/model.onnx ]]; then
        echo "$run is done"
    elif [[ -e $run/run.json ]]; then
        sakiyomi train -o "$run" --resume
    else
        sakiyomi train "${@:2}" --valid "$out/valid-games" -o "$run" "${options[@]}"
    fi
}

# Each set is packed once. LuckyJ's games come first, so that a wrong name shows at once.
pack luckyj "$ai" --player "$luckyj"
pack recent "$recent"
pack older "$older"
pack mixed "$out/recent-games" "$out/luckyj-games"
pack valid "$valid"
mixed=("$out/mixed-games" --set "data.players=$luckyj" --set data.players_share=0.15)

stage first "$out/recent-games" --recipe cpu
stage second "$out/recent-games" --recipe cpu-more --init "$out/first"
stage third "$out/older-games" --recipe cpu-older --init "$out/second"
stage fourth "${mixed[@]}" --recipe cpu-last --init "$out/third"
stage fifth "$out/older-games" --recipe cpu-rest --init "$out/fourth"
stage sixth "${mixed[@]}" --recipe cpu-final --init "$out/fifth"
