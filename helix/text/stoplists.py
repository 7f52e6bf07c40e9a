"""The words of other languages that name no subject. Those of English are in `chatter.py`.

No text needs one of these words to be kept. A language that is missing here is only matched less
sharply, since its grammar and its small talk then count as subjects.
"""

from msgspec import Struct


class Stoplist(Struct, frozen=True):
    """A language's words, with spaces between them."""

    filler: str  # function words and small talk
    chores: str  # what is asked for and reported after any work
    refusals: str  # what a reply that turns something down opens with


# These are cut out of a run of letters, so none may be a usual part of another word.
UNSPACED = (
    Stoplist(  # Chinese, simplified and traditional
        filler="""
        的 了 吗 嗎 呢 吧 啊 呀 哦 嗯 啦 嘛 是 把 被 和 与 與 或 我 你 您 他 她 它 们 們 这 這 那
        哪 很 也 都 就 谁 誰 啥 咋 什么 什麼 怎么 怎麼 怎样 怎樣 怎么样 怎麼樣 怎么办 怎麼辦 为什么
        為什麼 为何 如何 多少 多久 是否 这么 這麼 那么 那麼 这样 這樣 那样 一下 一个 一個 一些 一点
        一直 这些 這些 那些 哪些 可以 可能 应该 應該 需要 必须 必須 已经 已經 现在 現在 刚才 剛才
        然后 然後 之前 之后 之後 以后 以後 时候 時候 因为 因為 所以 但是 不过 不過 而且 并且 如果
        或者 还是 還是 关于 關於 其他 总是 總是 老是 经常 經常 有点 好像 非常 真的 到底 帮忙 幫忙
        麻烦 麻煩 谢谢 謝謝 多谢 感谢 感謝 辛苦 客气 客氣 早上 晚上 晚安 今天 明天 再见 再見 抱歉
        对不起 對不起 继续 繼續 开始 開始 稍等 等等 明白 知道 了解 觉得 覺得 看起来 看起來 不错 不錯
        完美 同意 收到 问题 問題 事情 东西 東西 意思 告诉 告訴 解释 解釋 试试 試試 接下来 接下來
        下一步 修复 修復 怎么回事 情况 情況 哈哈
        """,
        chores="""
        提交 推送 合并 合併 分支 代码 代碼 程式碼 测试 測試 运行 運行 执行 執行 构建 構建 检查 檢查
        格式化 更新 修改 改动 改動 更改 变更 變更 添加 创建 建立 删除 刪除 文件 檔案 远程 遠端 本地
        冲突 衝突 状态 狀態 审查 完成 通过 通過 成功 全部 所有 搞定 一遍 一次 重新
        重试 重試 跑 改 修 新 主 试 試 开 開
        """,
        refusals="""
        不对 不對 不是 不要 不行 不用 不， 别这 别再 别用 别改 别提交 別這 別再 別用 错了 錯了
        撤销 撤銷 还是不 還是不 还是有问题 還是有問題
        """,
    ),
    Stoplist(  # Japanese, in which a few hiragana are grammar, and need not be listed
        filler="""
        何 僕 今日 明日 大丈夫 了解 承知 お願 お疲 下さ 教え 続け 続行 進め 分か 思い 思う 見て
        次は 次に 今は 良い 素晴 完璧 助か 感謝 方法 場合 必要 説明 一度 直し 修正 オーケー オッケー
        私は 私の 私が ありがとう ございま ください おねがい よろしく します しました ました ます
        です でした はい いい こんにちは こんばんは おはよう わかり なるほど どうも それで さすが
        すみません ごめん いただ くれ もら
        """,
        chores="""
        コミット プッシュ マージ リベース ブランチ テスト ビルド コード ファイル レビュー チェック
        プルリクエスト プルリク フォーマット リモート メイン 実行 変更 追加 作成 削除 確認 完了 全
        再試行 試 作
        """,
        refusals="いいえ いや 違う 違いま ちがう だめ ダメ やめて ないで 戻して",
    ),
    Stoplist(  # Thai
        filler="""
        ครับ ค่ะ คะ นะ หน่อย ด้วย ช่วย ขอบคุณ สวัสดี โอเค ได้ ไม่ ให้ ที่ การ ความ ของ และ หรือ แต่
        เป็น คือ มี จะ ก็ ใน กับ จาก เมื่อ ถ้า เพราะ แล้ว ยัง ต้อง ควร ทำไม อะไร อย่างไร ยังไง ไหม
        ไหน เท่าไร นี้ นั้น ผม ฉัน คุณ เรา มาก เลย ถึง ถูก อยู่ ตอน ต่อไป ทำต่อ ทำ ดี ใช่ ใช้ ปัญหา
        ดังนั้น จึง
        """,
        chores="คอมมิต พุช รัน เทสต์ ทดสอบ โค้ด ไฟล์ แก้ไข เสร็จ ผ่าน ทั้งหมด",
        refusals="ไม่ใช่ ไม่เอา ไม่ต้อง อย่า",
    ),
)
# Chinese characters that are function words when alone, and parts of words too: 会 and 会话.
WEAK_LETTERS = frozenset(
    "在有没沒不会會能要用对對到上下中里裡时時后後前个個为為再又还還请請帮幫给給让讓好看做来來去"
    "说說想太得地着过過从從向并並而但才只已该該些一行等可先次点點多大最更"
)

# These are compared as terms, so one form of a word stands for those with the same stem.
SPACED = (
    Stoplist(  # Korean, whose term is a word's first two syllables
        filler="""
        은 는 이 가 을 를 에 에서 의 로 으로 와 과 도 만 왜 뭐 뭐야 뭔가 뭔지 무엇 무슨 어떻게 어떤
        어디 언제 얼마나 그 저 이거 이것 이게 그거 그것 그게 그리고 그런데 그럼 그래 좀 잘 더 안 못
        수 것 거 때 때문에 왜냐하면 제가 내가 우리 지금 이제 오늘 내일 다시 자꾸 너무 정말 네 예 응
        감사 고마워 고맙습니다 안녕 좋아 좋네요 좋습니다 알겠 알려 계속 진행 수고 부탁 주세요 줘
        해 해줘 해주세요 해요 해야 하나요 하는 하고 하면 합니다 했습니다 되나요 되는 돼요 됩니다
        있어 있나요 있는 있습니다 없어 입니다 그래서 문제 고쳐 봐줘 확인 마 마세요
        """,
        chores="커밋 푸시 머지 병합 브랜치 테스트 실행 돌려 빌드 코드 파일 변경 수정 완료 통과 "
        "모든 모두",
        refusals="아니 아니요 아니야 아뇨 안돼 마 마세요",
    ),
    Stoplist(  # Russian
        filler="""
        а и но или да нет не ни же ли бы в во на с со к у о об от до из за по под для при про без
        после перед я ты вы мы он она оно они мне меня нам нас его её их мой наш это этот эта то тот
        так там тут здесь что чтобы как какой почему зачем где когда кто сколько если потому
        который уже ещё тоже только очень все всё есть был была было быть будет можно можешь нужно
        надо должен сейчас теперь снова опять сегодня завтра пожалуйста спасибо большое привет пока
        добрый утро хорошо отлично ладно ок понятно давай продолжай дальше дела сделай посмотри
        помоги скажи расскажи объясни исправь почини проблема работает выглядит поэтому
        """,
        chores="""коммит закоммить запушь пуш смержи тесты запусти прогони код файл изменения
        проверь обнови добавь готово прошли проходят""",
        refusals="нет неверно неправильно стоп отмени не",
    ),
    Stoplist(  # Hindi
        filler="""
        का के की को से में पर ने और या लेकिन तो भी ही है हैं था थे हो होता होती रहा रही रहे गया गई
        जाता जाती कर करो करें करना करते दो दें यह ये वह इस इसे उस मैं मुझे हम हमारे आप तुम क्या
        क्यों कैसे कहाँ कब कौन कितने कि क्योंकि अगर जब लिए एक कुछ सब बहुत अब आज फिर नहीं हाँ चाहिए
        सकते कृपया धन्यवाद शुक्रिया नमस्ते ठीक अच्छा बढ़िया आगे जारी रखो बताओ देखो समस्या इसलिए
        """,
        chores="कमिट पुश मर्ज टेस्ट चलाओ कोड फ़ाइल बदलाव सभी पास",
        refusals="नहीं गलत मत रुको",
    ),
    Stoplist(  # Spanish
        filler="""
        el la los las un una unos lo le se de del al en con sin por para sobre entre y o pero si sí
        que qué como cómo cuando cuándo donde dónde cuál cuánto porque es son está están estás ser
        hay ha han tiene puede puedes debe hace haz yo tu mi su nos nuestro este esta esto ese eso
        ya muy más también ahora hoy todo todos antes después favor gracias muchas hola adiós buenos
        días vale bien perfecto genial claro sigue continúa adelante mira explica arregla problema
        así entonces
        """,
        chores="sube ejecuta pruebas código cambios archivo rama revisa listo hecho pasan",
        refusals="incorrecto deshaz",
    ),
    Stoplist(  # Portuguese
        filler="""
        o os um uma de do da dos das em na nos nas ao com sem por pelo pela para e ou mas se sim não
        que como quando onde qual porque é são está estão ser tem foi pode deve faz faça eu você meu
        seu nosso este esta isso esse essa já muito mais também agora hoje tudo todos antes depois
        favor obrigado obrigada olá oi bom dia ótimo perfeito certo veja explique corrija problema
        """,
        chores="rode execute testes código alterações arquivo pronto feito passam",
        refusals="não errado desfaça",
    ),
    Stoplist(  # French
        filler="""
        le la les l un une des du de au aux en dans sur avec sans par pour et ou mais si oui ne
        pas que qu qui quoi quel quelle comment pourquoi quand où parce est sont être il elle ils je
        j tu nous vous se ce c ça cette ces mon notre son sa y ont peut peux doit faut fait fais
        très plus aussi déjà tout tous avant après merci beaucoup bonjour salut bien parfait accord
        plaît te vas regarde explique corrige problème
        """,
        chores="lance pousse modifications fichier branche vérifie terminé passent",
        refusals="non faux annule",
    ),
    Stoplist(  # German
        filler="""
        der die das den dem des ein eine einen einem einer und oder aber wenn weil dass ob wie warum
        wieso wo wann wer welche ist sind war wird werden wurde hat haben kann kannst muss soll gibt
        ich du wir sie es er man mir uns sich mein unser diese dieser im zu zum zur mit ohne von vom
        für auf aus bei beim nach vor über um als nicht kein keine ja nein auch noch schon nur sehr
        mal jetzt heute immer alle alles dann bitte danke vielen dank hallo guten morgen gut super
        passt genau weiter mach schau sieht geht erkläre behebe darum deshalb
        """,
        chores="committe pushe führe starte änderungen datei prüfe fertig erledigt bestanden",
        refusals="nein falsch stopp",
    ),
)

# The stems of commit, push and merge, which are asked for when the user is ready and are no habit.
SHIPPING = """
提交 推送 合并 合併 コミット プッシュ マージ คอมมิต พุช 커밋 푸시 머지 병합 коммит пуш мерж
कमिट पुश मर्ज
"""
