"""The words that people put around a credential, as against those that may be one.

No dictionary could tell a passphrase from prose, since a passphrase is made of its words. What can
be listed is the grammar of a language, and the little that is commonly said about credentials.
"""

from enum import Enum, auto
from functools import cache

from helix.text.tokenizer import STOPWORDS


class Part(Enum):
    """The part that a word plays in a sentence about a credential."""

    LINK = auto()  # leads to a value: "is", ":"
    PREPOSITION = auto()
    CONJUNCTION = auto()
    FILLER = auto()  # other grammar, and small talk
    REQUEST = auto()  # asks for a value, or hands one over: "send", "try"
    TOPIC = auto()  # commonly said about a credential: "expired", "reset", "vault"
    CUE = auto()
    CONTENT = auto()  # in none of these lists, so it may be a secret


SIGNS = (":", "：", "=", "＝")
GRAMMAR = (Part.LINK, Part.PREPOSITION, Part.CONJUNCTION, Part.FILLER)

# A word that is in two lists belongs to the first. Each list goes by language.
_WORDS = {
    Part.LINK: """
        : = ： ＝ -> --> => ==> == → <- <-- <= ← -- — – -
        is are was be it's its that's thats here's they're becomes remains reads equals
        ist sind war lautet lauten heißt heisst wäre bleibt est sont était c'est c'était voici
        voilà sera reste es son siendo sendo era será sería é são foi fica è sono zijn är jest
        adalah là
        это был будет вот такой такая такие
        是 就是 为 為 改成 改为 设为 设成 设置为 设置成 换成 成 叫
        は が って これが 는 은 가 이 이게 그게 이거
    """,
    Part.PREPOSITION: """
        for of on to in at from with as by via into under inside before after
        für fuer von vom zum zur zu auf im am bei beim mit aus als des
        pour de du dans sur avec par au aux en comme para del con por como al
        do da dos das na em com pra pro per di della voor van
        от для к на в во из у с со по как при
        在 给 从 の に で を へ から として 에 에서 를 을 로 으로 의
    """,
    Part.CONJUNCTION: """
        and but or so if then because when which please though
        und aber oder wenn dann falls weil bitte et mais ou si puis donc car
        y pero o luego porque e mas se então depois и но а или если потом пожалуйста
        和 才能 但是 然后 如果 所以 と けど 그리고
    """,
    Part.FILLER: """
        i'm i'll i've i'd don't doesn't didn't isn't can't won't what's let's lets you'll you're ok
        okay
        yes yeah yep nope sure oh ah hey hi hmm btw fyi lol thanks thx thank sorry right well one
        actually literally simply currently basically probably maybe new old current default temp
        temporary pls plz go ahead got think great perfect excellent nice cool huh ugh oops
        der die den dem ein eine einen einem mein meine dein deine unser unsere ich du er sie wir
        mir dir ihr uns nicht kein keine noch jetzt nun nur auch schon einfach immer hier ja nein
        danke klar also mal hab habe hat wird wurde werden muss soll kann kannst wie welche welches
        neu neue neues alte aktuelle übrigens doch gerne
        le la les l' d' un une mon ma mes ton ta votre notre ce cette ça je j'ai tu il elle nous
        vous ne pas n'est oui non merci toujours maintenant juste alors bon quel quelle que qui
        nouveau nouvelle ancien actuel été doit peux moi te
        el los las una mi mis su sus lo yo sí ya ahora sigue siendo solo aquí gracias vale claro
        cuál qué nueva nuevo actual está esta este ese esa eso debe pues bueno
        os um uma meu minha seu sua eu você não sim já agora ainda só aqui obrigado obrigada qual
        nova novo atual essa esse isso tá deve
        я ты вы мы он она оно они мой моя наш ваш твой его её мне тебе не нет да уже ещё еще
        теперь сейчас просто тоже там тут всё все этот эта тот же ну ладно ок спасибо кстати новый
        новая старый текущий какой что должен вроде
        的 了 吗 吧 呢 啊 哦 嗯 我 你 我们 这 那 这个 那个 就 都 也 还 不 没 没有 好 好的 现在 新
        谢谢 什么 多少 一下 已经 应该 对了
        です ですよ ですね ですか だ だよ ます はい いいえ これ それ この その 今 新しい ちなみに
        何 ありがとう よ ね か も
        네 예 아니요 입니다 이에요 예요 이야 야 요 제 내 그 새 지금 그냥 감사합니다 도
    """,
    Part.REQUEST: """
        send give provide paste share tell enter type need needs require requires asks asking
        prompting supply use using used try set changed typed entered tried picked chose
        schick schicke schicken gib geben nenne nennen sag brauche benötige nimm nutze benutze
        verwende probier versuch geändert gesetzt
        envoie envoyer envoyez donne donner donnez colle indique besoin faut utilise essaie essaye
        changé mis envía envíame dame pásame dime pega necesito usa prueba pon puse cambié
        envie manda passa informe preciso tenta coloca mudei troquei
        пришли пришлите скинь дай дайте введи введите укажите нужен нужна используй попробуй держи
        лови поменял сменил поставил
        请 提供 告诉 发 输入 需要 用 使用 试试 教えて ください 下さい 入力 必要 使って お願いします
        알려주세요 알려 주세요 보내주세요 입력해 필요합니다 필요해요 써 써줘 사용해
    """,
    Part.TOPIC: """
        wrong correct incorrect invalid valid weak strong long short empty blank null missing
        optional mandatory secure insecure safe unsafe fine good bad broken unknown different
        visible hidden plain plaintext text clear case sensitive insensitive random unique present
        available ready done sent kept shown known read written taken given gone lost forgot left
        reset change update rotate rotation expiry expires hash hashing salt encryption validation
        check checks policy rule rules strength length minimum maximum min max characters chars
        digits letters words lowercase uppercase spaces field fields form forms input prompt page
        screen dialog button link email emails mail flow manager store storage vault keychain file
        files env environment variable variables config settings column table database db header
        parameter argument option flag value values string strings type name names user users
        admin root server host auth authentication protection recovery confirmation endpoint api
        error errors bug issue test tests log logs code detection scanning scanner handling
        management leak leaks match matches work works working fail fails failing run runs add
        remove delete fix make get keep put find look see know show create generate continue skip
        stop wait commit push deploy build connect access support staging prod production dev
        local localhost example postgres mysql redis docker wifi true false none being part first
        last next time later message docs readme proceed confirm agree retry rerun entry
        list meter rate bcrypt argon2 scrypt oauth sso google github feature logic step method
        function main branch session path line lines changes fixed running absent stale source call
        falsch richtig korrekt ungültig gültig abgelaufen leer sicher unsicher schwach kurz lang
        gespeichert gehasht verschlüsselt erforderlich vergessen zurücksetzen ändern steht liegt
        funktioniert stimmt feld datei datenbank zeichen mindestens
        faux invalide expiré vide faible court stocké haché chiffré obligatoire requis oublié
        réinitialiser changer fonctionne marche champ fichier caractères trop même
        incorrecta incorrecto correcta inválida caducada expirada vacía débil corta segura
        guardada cifrada obligatoria funciona cambiar campo archivo caracteres primaria misma
        demasiado errada incorreta correta expirou vazia fraca curta salva obrigatória arquivo mesma
        неверный неправильный верный истёк истек пустой слабый короткий хранится лежит хешируется
        обязателен обязательно забыл сброс сбросить сменить подходит работает поле файл файле
        запусти проверь исправь обнови продолжай weiter starte prüfe lance vérifie ejecuta revisa
        roda verifica символов слишком пользователя сервера базы
        错 错误 不对 正确 过期 失效 为空 不能 必须 必填 太短 加密 哈希 存储 保存 存在 重置 修改 忘记
        验证 校验 强度 长度 规则 策略 字段 输入框 文件 环境变量 配置 数据库 服务器 功能 页面 管理
        访问 加上 鉴权 帮 部署 继续 运行 执行 检查 提交 修复 删除 添加 代码 重启 重试 日志 接口
        デプロイ 実行 修正 削除 追加 続け 배포 실행 수정 삭제 추가 계속
        用户 测试 问题 可以 成功 失败 连接 完成
        間違 違い 正しい 無効 期限 必須 暗号化 ハッシュ 変更 リセット 再設定 忘れ 検証 文字 環境変数
        ファイル 設定 画面 欄 データベース サーバー ユーザー 機能 確認 接続 完了 テスト して され
        しました します ました ません ない いる います
        틀렸 틀립니다 만료 필수 암호화 해시 저장 변경 재설정 초기화 검증 파일 설정 환경 변수 화면
        서버 사용자 기능 확인 접속 완료 테스트 합니다 했습니다 습니다 됩니다
    """,
}
LEAST_INFLECTED = 6


def part_of(word: str) -> Part:
    """The part that a word plays. English participles and adverbs are known by their endings."""
    word = word.lower().replace("’", "'")
    if part := parts().get(word):
        return part
    if "-" in word and all(parts().get(piece) is Part.TOPIC for piece in word.split("-")[:3]):
        return Part.TOPIC
    is_inflected = word.endswith(("ed", "ally", "ely", "tly")) and not word.endswith("eed")
    if is_inflected and LEAST_INFLECTED <= len(word) <= 14 and word.isalpha():
        return Part.TOPIC
    return Part.CONTENT


@cache
def parts() -> dict[str, Part]:
    """Every listed word, with its part."""
    listed = {word: part for part, words in reversed(_WORDS.items()) for word in words.split()}
    return dict.fromkeys(STOPWORDS, Part.FILLER) | listed
