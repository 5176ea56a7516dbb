"""The work behind each `library.jobs.Stage`: a module of the stage's name, with `work(task)`.

Only a worker imports one, so the daemon holds no models. In the order that audio meets them:

    poll, download, import_episode   from a feed to a playable recording
    import_file                      from a watch folder to a playable recording
    import_capture                   from a live stream to a playable recording
    fingerprint, summarize, transcribe   what a recording can be played without
    find_stories                     from its words, a better structure, and links to other tellings
    analyze, mend                    when the analysis has improved, or a file is damaged
    find_interests                   where the boxes' interests come up
    annotate, speak, compare_stories   what one box needs of it
    transcribe_note                  what comes back
"""
